import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from steadyhand import Agent, ToolError
from steadyhand.toolkits.calendar import Calendar
from steadyhand.toolkits.rooms import Rooms
from steadyhand.toolkits.trash import Trash
from tests.cli.command import as_json, steadyhand
from tests.scripted import call
from tests.toolkits.calendars import D, T, at

DAY = D("2038-03-01")
SLOT = {"date": "2038-03-01", "time": "15:00"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.db"


@pytest.fixture
def calendar(path):
    return Calendar(path)


@pytest.fixture
def rooms(path, calendar):
    rooms = Rooms(path, calendar)
    rooms.add_room("Orchid", 6)
    return rooms


@pytest.fixture
def book(server, calendar, rooms):
    agent = Agent(server.model(), [calendar, rooms], timezone="Europe/Berlin")

    def run(checked=True, slot=SLOT, **arguments):
        checks = [call("list_events", date=slot["date"]), call("find_free_rooms", **slot)]
        booking = [call("book_room", **{"room": "orchid", **slot, **arguments})]
        server.play(*([checks] if checked else []), booking, then="OK.")
        return agent.run_sync("Book a room")

    run.agent = agent
    return run


def test_a_booking_needs_both_checks_and_approval(book, rooms, server):
    assert not book(checked=False).pending and "find_free_rooms" in server.results[-1]
    run = book()
    assert run.pending[0].preview == "Book: Orchid, 2038-03-01 Mon 15:00–16:00"
    book.agent.resume_sync(run.id, approve=[run.pending[0].id])
    assert [row["time"] for row in rooms.list_room_bookings(at())] == ["15:00"]
    assert not book().pending and "already booked" in server.results[-1]


def test_nobody_is_asked_about_an_impossible_booking(book, calendar, server):
    assert not book(room="Attic").pending and "Orchid" in server.results[-1]
    event = calendar.add_event(at(), "Review", DAY, T("15:30"))
    assert not book().pending and "Review" in server.results[-1]
    assert not book(for_event="Something else").pending
    assert book(for_event=event["id"]).pending[0].preview.endswith("Review")


def test_the_past_cannot_be_booked(rooms):
    with pytest.raises(ToolError, match="in the past"):
        rooms.book_room(at(), "Orchid", D("2020-01-01"), T("10:00"))


def test_overlaps_across_midnight_and_zones(rooms):
    first = rooms.book_room(at("Asia/Shanghai", "k"), "Orchid", DAY, T("23:30"))
    assert rooms.book_room(at("Asia/Shanghai", "k"), "Orchid", DAY, T("23:30")) == first
    for zone, day, time in [("Asia/Shanghai", "02", "00:15"), ("Europe/Berlin", "01", "15:31")]:
        with pytest.raises(ToolError, match="already booked"):
            rooms.book_room(at(zone, user="bob"), "Orchid", D(f"2038-03-{day}"), T(time))
    for time in ("15:30", "17:30"):
        assert rooms.book_room(at(), "Orchid", DAY, T(time))["status"] == "booked"


def test_the_database_refuses_by_itself(rooms, path):
    rooms.book_room(at(), "Orchid", DAY, T("09:00"))
    rooms.book_room(at(), "Orchid", DAY, T("10:00"))
    with closing(sqlite3.connect(path)) as database:
        for statement in (
            "UPDATE room_bookings SET ends = ends + 1 WHERE id = 1",
            "INSERT INTO room_bookings SELECT NULL, room_key, 'x', starts + 1, ends - 1, ''"
            " FROM room_bookings",
        ):
            with pytest.raises(sqlite3.IntegrityError, match="already booked"):
                database.execute(statement)


def test_one_of_many_racers_wins(rooms, path):
    barrier = Barrier(8)

    def race(number):
        own = Rooms(path, Calendar(path))  # with connections and locks of its own
        barrier.wait()
        try:
            return own.book_room(at(user=str(number)), "Orchid", DAY, T(f"09:0{number}"))["status"]
        except ToolError:
            return "refused"

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(race, range(8))) == ["booked"] + ["refused"] * 7


def test_restoring_into_a_taken_slot_fails(rooms, path):
    trash = Trash(path, [rooms])
    mine = rooms.book_room(at(), "Orchid", DAY, T("09:00"))
    with pytest.raises(ToolError, match="no booking"):
        rooms.cancel_room_booking(at(user="bob"), mine["id"])
    rooms.cancel_room_booking(at(), mine["id"])
    other = rooms.book_room(at(user="bob"), "Orchid", DAY, T("09:30"))
    with pytest.raises(ToolError, match="already booked"):
        trash.put_back(trash.find()[0]["id"])
    rooms.cancel_room_booking(at(user="bob"), other["id"])
    trash.put_back(trash.find()[0]["id"])
    assert [row["time"] for row in rooms.list_room_bookings(at())] == ["09:00"]
    with pytest.raises(ToolError, match="still to come"):
        rooms.remove_room("Orchid")


def test_without_rooms_the_result_says_how_to_add_one(rooms, path):
    rooms.remove_room("ORCHID")
    assert "steadyhand rooms add" in rooms.find_free_rooms(at(), DAY, T("09:00"))
    Trash(path, [rooms]).put_back(1)
    assert rooms.find_free_rooms(at(), DAY, T("09:00")) == [{"room": "Orchid", "capacity": 6}]


def test_the_commands():
    steadyhand("rooms", "add", "兰花厅", "--capacity", "8")
    assert as_json("rooms", "list") == [{"room": "兰花厅", "capacity": 8}]
    assert as_json("rooms", "bookings", "--date", "tomorrow") == []
