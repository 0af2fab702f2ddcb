"""The assistant's todos, calendar, rooms, drafts and trash."""

import datetime as dt
from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Depends

from steadyhand import UsageError
from steadyhand.assistant.calendar import calendar_for
from steadyhand.assistant.guests import GuestHome
from steadyhand.assistant.home import Home
from steadyhand.assistant.toolkits import trash_for
from steadyhand.toolkits.calendar.times import Slot
from steadyhand.toolkits.mail import Mail
from steadyhand.toolkits.rooms import Rooms
from steadyhand.toolkits.todos import Status, Todos
from steadyhand.web.accounts import Caller
from steadyhand.web.shapes import Given, Shown, View

router = APIRouter(prefix="/api")


class Data:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.todos, self.mail, self.trash = Todos(home.data), Mail(home.data), trash_for(home)
        self.calendar = calendar_for(home)
        self.rooms = Rooms(home.data, self.calendar)
        self.views: list[View] = [view for view in get_args(View) if home.settings.uses(view)]


class Todo(Shown):
    id: int
    title: str
    date: dt.date
    status: Status


class Span(Shown):
    date: dt.date
    time: str | None = None
    end: str | None = None
    end_date: dt.date | None = None


class Event(Span):
    id: str
    title: str
    all_day: bool = False
    location: str = ""
    repeats: bool = False


class Room(Shown):
    room: str
    capacity: int


class Booking(Span):
    room: str
    mine: bool


class Day(Shown):
    events: list[Event]
    rooms: list[Room]
    bookings: list[Booking]


class DraftChanges(Given):
    to: str | None = None
    cc: str | None = None
    subject: str | None = None
    body: str | None = None


class Draft(Shown):
    id: int
    to: str
    cc: str
    subject: str
    body: str
    status: Literal["draft", "sent", "unknown"]


class Deleted(Shown):
    id: int
    kind: str
    label: str
    deleted_at: dt.datetime


class Restored(Shown):
    restored: str
    kind: str


async def _data(account: Caller) -> Data:
    assert account.data  # these routes are served only with the assistant
    return account.data


Own = Annotated[Data, Depends(_data)]


@router.get("/todos", response_model=list[Todo])
def list_todos(
    account: Caller, data: Own, date: dt.date | None = None, status: Status | None = None
) -> Any:
    return data.todos.find(account.user, date, status)


@router.get("/day", response_model=Day)
def get_day(account: Caller, data: Own, date: dt.date | None = None) -> Any:
    """The user's events, and everyone's room bookings. By default today's."""
    now = data.home.now
    date, zone = date or now.date(), now.tzinfo
    return {
        "events": data.calendar.find(account.user, zone, date),
        "rooms": data.rooms.rooms(),
        "bookings": data.rooms.occupancy(account.user, zone, Slot.days(date, None, zone)),
    }


@router.get("/drafts", response_model=list[Draft])
def list_drafts(account: Caller, data: Own) -> Any:
    """Newest first."""
    return [data.mail.get(row["id"], account.user) for row in data.mail.find(account.user)]


@router.put("/drafts/{id}", response_model=Draft)
def edit_draft(id: int, changes: DraftChanges, account: Caller, data: Own) -> Any:
    data.mail.edit(id, account.user, **changes.model_dump(exclude_none=True))
    return data.mail.get(id, account.user)


@router.post("/drafts/{id}/send", response_model=Draft)
def send_draft(id: int, account: Caller, data: Own, again: bool = False) -> Any:
    """At most once. `again` permits a draft whose last attempt was interrupted."""
    home = data.home
    data.mail.get(id, account.user)
    if home.demo:
        raise UsageError("mail.demo")
    if isinstance(home, GuestHome):
        raise UsageError("web.guest_mail")
    if home.settings.mail is None:
        raise UsageError("mail.no_account", path=home.settings_file)
    data.mail.send(id, home.settings.mail.account(), user=account.user, again=again)
    return data.mail.get(id, account.user)


@router.get("/trash", response_model=list[Deleted])
def list_trash(account: Caller, data: Own) -> Any:
    """Latest first."""
    rows = data.trash.find(account.user, zone=dt.UTC)
    return [{**row, "deleted_at": f"{row['deleted']}Z"} for row in rows]


@router.post("/trash/{id}/restore", response_model=Restored)
def restore(id: int, account: Caller, data: Own) -> Any:
    return data.trash.put_back(id, user=account.user)
