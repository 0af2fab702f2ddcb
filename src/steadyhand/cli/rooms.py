"""`steadyhand rooms`."""

import click

from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.listing import show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import one_line, show
from steadyhand.dates import read_date
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.calendar.times import Slot, when
from steadyhand.toolkits.rooms.storage import RoomList


@click.group()
def rooms() -> None:
    pass


@rooms.command("list", help=say("rooms.list"))
@home_option
@json_option
def list_rooms(home: Home, as_json: bool) -> None:
    show_rows(RoomList(home.data).rooms(), as_json, say("rooms.headings"), say("rooms.none"))


@rooms.command(help=say("rooms.add"))
@click.argument("name")
@click.option("--capacity", type=int, required=True, metavar="N", help=say("rooms.capacity"))
@home_option
def add(home: Home, name: str, capacity: int) -> None:
    RoomList(home.data).add_room(name, capacity)
    show(say("rooms.added", room=one_line(name), capacity=capacity))


@rooms.command(help=say("rooms.remove"))
@click.argument("name")
@home_option
def remove(home: Home, name: str) -> None:
    RoomList(home.data).remove_room(name)
    show(say("rooms.removed", room=one_line(name)))


@rooms.command(help=say("rooms.bookings"))
@click.option("--date", metavar="DAY", help=say("rooms.date"))
@home_option
@json_option
def bookings(home: Home, date: str | None, as_json: bool) -> None:
    now = home.now
    day = Slot.days(read_date(date, now), None, now.tzinfo) if date else None
    rows = RoomList(home.data).bookings(None, now.tzinfo, day)
    show_rows(rows, as_json, say("rooms.booking_headings"), say("rooms.no_bookings"), _cells)


def _cells(row: JsonObject) -> list[object]:
    return [row["id"], row["room"], when(row), row.get("meeting")]
