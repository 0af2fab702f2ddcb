"""Events, the pure state machine, and the one driver. Knows no outer package."""
