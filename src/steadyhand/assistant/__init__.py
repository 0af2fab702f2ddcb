"""The ready assistant, shared by its front ends: its home, its tools, its sample data."""
