"""The calendar that the settings choose."""

from steadyhand.assistant.home import Home
from steadyhand.toolkits.calendar import CalDAV, Calendar


def calendar_for(home: Home) -> Calendar:
    account = home.settings.calendar
    if account is None:
        return Calendar(home.data)
    # Read on first use, so that an unset variable stops only the calendar.
    password = account.password.get_secret_value if account.password else None
    return Calendar(home.data, CalDAV(account.url, account.username, password, account.name))
