"""A lending library over fixed data. The writes only say what they would have done."""

import datetime
from typing import Any, Literal

from steadyhand import ToolError, tool

Row = dict[str, Any]

# Loan number, title, days from today until it is due
LOANS = [
    (501, "The Left Hand of Darkness", 0),
    (502, "Sourdough at Home", 2),
    (503, "Birds of the Coast", 2),
    (504, "Middlemarch", 2),
    (505, "Learning Portuguese", 5),
    (506, "The Hobbit", -1),
]
HOLDS = [
    (71, "Dune", "ready"),
    (72, "Persuasion", "waiting"),
    (73, "Beloved", "ready"),
    (74, "The Art of Chess", "waiting"),
    (75, "Moby-Dick", "waiting"),
]
BOOKS = [
    ("B-2041", "Frankenstein", "Mary Shelley", 6),
    ("B-3318", "Dracula", "Bram Stoker", 9),
    ("B-1172", "Treasure Island", "Robert Louis Stevenson", 0),
    ("B-5906", "Jane Eyre", "Charlotte Bronte", 4),
]
EVENTS = [
    (0, "18:30", "Poetry evening"),
    (1, "10:30", "Toddler story time"),
    (1, "17:00", "Coding club"),
    (4, "19:00", "Local history talk"),
]
FREE_CARRELS = {"09:00": ["Alcove"], "14:00": ["Gallery"], "17:30": ["Mezzanine"]}


def _day(offset: int) -> datetime.date:
    return datetime.date.today() + datetime.timedelta(days=offset)


@tool(effect="read")
def list_loans(due_on: datetime.date | None = None) -> list[Row]:
    """Show the books that the member has borrowed.

    Args:
        due_on: Only those due back on this date.
    """
    rows = [{"loan_id": n, "title": title, "due": _day(offset)} for n, title, offset in LOANS]
    return [row for row in rows if due_on in (None, row["due"])]


@tool
def renew_loan(loan_id: int) -> str:
    """Extend a loan by three weeks.

    Args:
        loan_id: Number of the loan.
    """
    return f"Loan {loan_id} renewed."


@tool(effect="read")
def search_catalogue(query: str) -> list[Row]:
    """Search the library's catalogue.

    Args:
        query: Part of a title or of an author's name.
    """
    return [
        {"book_id": code, "title": title, "author": author, "copies_on_shelf": copies}
        for code, title, author, copies in BOOKS
        if query.lower() in f"{title} {author}".lower()
    ]


@tool(effect="read")
def list_holds(state: Literal["waiting", "ready"] | None = None) -> list[Row]:
    """Show the books that the member has on hold.

    Args:
        state: "ready" holds can be collected; "waiting" ones have not come in yet.
    """
    return [
        {"hold_id": n, "title": title, "state": now}
        for n, title, now in HOLDS
        if state in (None, now)
    ]


@tool
def cancel_hold(hold_id: int) -> str:
    """Cancel a hold.

    Args:
        hold_id: The hold's id, from list_holds.
    """
    return f"Hold {hold_id} cancelled."


@tool(effect="read")
def get_events(day: datetime.date) -> list[Row]:
    """Get the talks, clubs and other events at the library on a given day.

    Args:
        day: The date to look at.
    """
    return [{"starts": at, "event": name} for offset, at, name in EVENTS if _day(offset) == day]


@tool(effect="read")
def available_carrels(day: datetime.date, start: str) -> list[str]:
    """Check which study carrels are available.

    Args:
        day: The date of the visit.
        start: Start time, such as 13:30.
    """
    return FREE_CARRELS.get(start[:5].zfill(5), [])


@tool
def reserve_carrel(carrel: str, day: datetime.date, start: str) -> str:
    """Reserve a study carrel for two hours.

    Args:
        carrel: Name of an available carrel.
        day: The date of the visit.
        start: Start time, such as 13:30.
    """
    if carrel not in FREE_CARRELS.get(start[:5].zfill(5), []):
        raise ToolError(f"{carrel} is not available at {start}.")
    return "Reserved."


@tool
def suggest_purchase(title: str, author: str | None = None) -> str:
    """Ask the library to buy a book.

    Args:
        title: The book's title.
        author: Its author, if known.
    """
    return "Suggestion recorded."


@tool
def message_librarian(text: str) -> str:
    """Leave a message for the staff at the front desk.

    Args:
        text: What to tell them.
    """
    return "Message sent."
