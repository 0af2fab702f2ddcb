"""The user's calendar, kept on this machine or in a CalDAV account."""

from steadyhand.toolkits.calendar.account import CalDAV
from steadyhand.toolkits.calendar.toolkit import Calendar

__all__ = ["CalDAV", "Calendar"]
