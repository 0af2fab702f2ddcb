"""Ready tools. Each toolkit can be given to any `Agent`."""
