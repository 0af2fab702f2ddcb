"""Requests to the hosts that the user allowed."""

from steadyhand.toolkits.http.hosts import Host

__all__ = ["Host"]
