import datetime as dt
import socket
import subprocess
import sys
import time
import uuid

import pytest
from caldav.davclient import DAVClient
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyhand import ToolError
from steadyhand.toolkits.calendar import CalDAV, Calendar
from steadyhand.toolkits.calendar import ics as reader
from steadyhand.toolkits.calendar.times import Slot
from steadyhand.toolkits.trash import Trash
from tests.cli.command import as_json, steadyhand
from tests.toolkits.calendars import D, T, at, ics

# In 2038, summer time begins on 14 March in New York and on 28 March in Berlin.
WEEKLY = (
    "UID:w|SUMMARY:Sync|DTSTART;TZID=America/New_York:20380301T090000|DURATION:PT30M"
    "|RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20380329T130000Z"
)
MARCH = ["03-01 15:00", "03-08 15:00", "03-15 14:00", "03-22 14:00", "03-29 15:00"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("radicale"), free_port()
    (folder / "users").write_text("me:secret\n")
    (folder / "config").write_text(
        f"[server]\nhosts=127.0.0.1:{port}\n[storage]\nfilesystem_folder={folder}/data\n[auth]\n"
        f"type=htpasswd\nhtpasswd_filename={folder}/users\nhtpasswd_encryption=plain\ndelay=0\n"
    )
    command = [sys.executable, "-m", "radicale", "--config", folder / "config"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/"
        process.terminate()


@pytest.fixture
def account(radicale):
    name = uuid.uuid4().hex
    with DAVClient(radicale, username="me", password="secret", enable_rfc6764=False) as client:
        client.principal().make_calendar(name=name)
    return CalDAV(radicale, "me", "secret", name)


@pytest.fixture
def local(tmp_path):
    return Calendar(tmp_path / "data.db")


@pytest.fixture(params=["local", "caldav"])
def calendar(request, tmp_path):
    account = request.getfixturevalue("account") if request.param == "caldav" else None
    return Calendar(tmp_path / "data.db", account)


@pytest.fixture
def trash(calendar, tmp_path):
    return Trash(tmp_path / "data.db", [calendar])


def rows(calendar, zone="Europe/Berlin"):
    return calendar.list_events(at(zone), D("2038-03-01"), D("2038-04-30"))


def starts(calendar, zone="Europe/Berlin"):
    return [f"{row['date'][5:]} {row.get('time', 'day')}" for row in rows(calendar, zone)]


def test_one_occurrence_moves_and_is_cancelled_alone(calendar, trash):
    calendar.import_ics(ics(WEEKLY))
    assert starts(calendar) == MARCH
    moved = calendar.move_event(at(), rows(calendar)[1]["id"], D("2038-03-10"), T("11:00"))
    after = [MARCH[0], "03-10 11:00", *MARCH[2:]]
    assert starts(calendar) == after
    assert len(calendar.list_events(at(), D("2038-03-10"))) == 1
    calendar.cancel_event(at(), moved["id"])
    calendar.cancel_event(at(), rows(calendar)[1]["id"])
    assert starts(calendar) == [MARCH[0], *MARCH[3:]]
    assert calendar.import_ics(ics(WEEKLY)) == {"known": 1}
    for item in trash.find():
        trash.put_back(item["id"])
    assert starts(calendar) == after


def test_a_series_moves_with_its_gaps_and_comes_back_from_the_trash(calendar, trash):
    calendar.import_ics(ics(WEEKLY + "|EXDATE:20380315T130000Z"))
    calendar.move_event(at(), rows(calendar)[0]["id"], D("2038-03-02"), T("16:00"), None, True)
    after = ["03-02 16:00", "03-09 16:00", "03-23 15:00", "03-30 16:00"]
    assert starts(calendar) == after
    calendar.cancel_event(at(), rows(calendar)[2]["id"], whole_series=True)
    assert starts(calendar) == []
    trash.put_back(trash.find()[0]["id"])
    assert starts(calendar) == after


def test_an_occurrence_comes_back_alone_when_its_series_is_gone(calendar, trash):
    calendar.import_ics(ics(WEEKLY))
    calendar.cancel_event(at(), rows(calendar)[1]["id"])
    calendar.cancel_event(at(), rows(calendar)[0]["id"], whole_series=True)
    trash.put_back(trash.find()[1]["id"])
    assert starts(calendar) == [MARCH[1]]


def test_a_retry_changes_nothing(calendar, trash):
    add = [calendar.add_event(at(key="a"), "周会, A;B", D("2038-03-01"), T("09:00")) for _ in "12"]
    assert add[0] == add[1] and rows(calendar) == add[:1]
    cancelled = [calendar.cancel_event(at(key="c"), add[0]["id"]) for _ in "12"]
    assert cancelled[0] == cancelled[1] and len(trash.find()) == 1


def test_a_lost_reply_does_not_move_a_series_twice(account, tmp_path, monkeypatch):
    calendar = Calendar(tmp_path / "data.db", account)
    calendar.import_ics(ics(WEEKLY))
    arguments = (at("America/New_York", "k"), rows(calendar, "America/New_York")[2]["id"])

    def put_and_die(*given):
        CalDAV.put(account, *given)
        raise RuntimeError

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(account, "put", put_and_die)
        calendar.move_event(*arguments, D("2038-03-22"), whole_series=True)
    calendar.move_event(*arguments, D("2038-03-22"), whole_series=True)
    assert starts(calendar)[0] == MARCH[1]


def test_added_kinds_of_event_and_free_time(calendar):
    day = D("2038-03-26")
    calendar.add_event(at(), "Gym", day, T("10:00"), repeat="weekdays", until=D("2038-03-29"))
    calendar.add_event(at(), "Fair", day, until=D("2038-03-28"), busy=False)
    calendar.add_event(at(), "Night", D("2038-03-25"), T("23:00"), minutes=615)
    assert starts(calendar) == ["03-25 23:00", "03-26 day", "03-26 10:00", "03-29 10:00"]
    assert calendar.list_events(at(), D("2038-03-28"))[0]["end_date"] == "2038-03-28"
    gaps = calendar.find_free_time(at(), day)
    assert [(gap["time"], gap["end"]) for gap in gaps] == [("09:15", "10:00"), ("11:00", "18:00")]
    with pytest.raises(ToolError, match="夏令时"):
        calendar.add_event(at(language="zh"), "Never", D("2038-03-28"), T("02:30"))


def custom(offset):
    return (
        "BEGIN:VTIMEZONE|TZID:Customized Time Zone|BEGIN:STANDARD|DTSTART:16010101T000000|"
        f"TZOFFSETFROM:{offset}|TZOFFSETTO:{offset}|END:STANDARD|END:VTIMEZONE|"
    )


CUSTOM = "UID:a|DTSTART;TZID=Customized Time Zone:20380301T090000"
SHANGHAI = "UID:a|DTSTART;TZID=Asia/Shanghai:20380301T090000"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ics("UID:a|DTSTART;TZID=Pacific Standard Time:20380301T090000"), ["03-02 01:00"]),
        (ics(CUSTOM, head=custom("+0300")), ["03-01 14:00"]),
        (ics(CUSTOM + "|RRULE:FREQ=DAILY;COUNT=1", head=custom("+0500")), ["03-01 12:00"]),
        (ics("DTSTART:20380301T090000"), ["03-01 09:00"]),
        (ics(SHANGHAI).replace("\r\n", "  \r"), ["03-01 09:00"]),
        (ics(SHANGHAI + "|STATUS:CANCELLED"), []),
        (ics(SHANGHAI + "|RRULE:FREQ=DAILY;UNTIL=20380302"), ["03-01 09:00", "03-02 09:00"]),
        (
            ics(SHANGHAI + "|RRULE:FREQ=DAILY;BYHOUR=9,17;COUNT=2|EXDATE:20380301T090000Z"),
            ["03-01 09:00"],
        ),
        (
            ics(
                SHANGHAI + "|RRULE:FREQ=DAILY;COUNT=2",
                SHANGHAI + "|RECURRENCE-ID:20380301T010000Z|STATUS:CANCELLED",
            ),
            ["03-02 09:00"],
        ),
        (ics("UID:a|DTSTART;VALUE=DATE:16040305|RRULE:FREQ=YEARLY"), ["03-05 day"]),
        (ics(SHANGHAI, "UID:a|DTSTART:20380302T010000Z"), ["03-01 09:00", "03-02 09:00"]),
    ],
)
def test_files_of_other_programs_survive_import_and_export(local, tmp_path, text, expected):
    local.import_ics(text)
    assert set(local.import_ics(text)) == {"known"}
    copy = Calendar(tmp_path / "copy.db")
    copy.import_ics(local.export_ics()[0])
    assert starts(local, "Asia/Shanghai") == starts(copy, "Asia/Shanghai") == expected


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("UID:a", "no start"),
        ("DTSTART:2038-13-45", "cannot be read"),
        ("DTSTART;TZID=Mars/Base:20380301T090000", "Mars/Base"),
        (SHANGHAI + "|DTEND:20370101T000000Z", "ends before"),
        (SHANGHAI + "|RRULE:FREQ=SECONDLY", "too often"),
        (SHANGHAI + "|RRULE:FREQ=DAILY;INTERVAL=0", "cannot be read"),
        (SHANGHAI + "|RRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30", "no day matches"),
        ("DTSTART:00100101T000000Z|RRULE:FREQ=HOURLY", "too often"),
    ],
)
def test_a_bad_file_imports_nothing(local, event, cause):
    with pytest.raises(ToolError, match=f"Faulty.*{cause}"):
        local.import_ics(ics(WEEKLY, f"SUMMARY:Faulty|{event}"))
    assert rows(local) == []


@settings(max_examples=150)
@given(st.integers(0, 250), st.integers(0, 12), st.text("019:;=,TZ-\n", max_size=3))
def test_a_damaged_file_is_refused_or_usable(place, length, insert):
    text = ics(WEEKLY + "|EXDATE:20380315T130000Z")
    try:
        found = reader.read(text[:place] + insert + text[place + length :])
    except ToolError:
        return
    for series in found:
        assert reader.read(series.text)[0].uid == series.uid
        series.occurrences(Slot.days(D("2038-03-08"), None, dt.UTC), dt.UTC)


def test_a_day_parses_only_its_own_events(local, monkeypatch):
    days = [dt.date.today() + dt.timedelta(days=n) for n in range(7)]
    local.import_ics(ics(*(f"DTSTART:{day:%Y%m%d}T120000Z|RRULE:FREQ=WEEKLY" for day in days)))
    parsed, read = [], reader.read
    monkeypatch.setattr(reader, "read", lambda text: parsed.append(text) or read(text))
    assert len(local.list_events(at(), days[0] + dt.timedelta(days=70))) == len(parsed) == 1


def test_users_do_not_see_each_other(local):
    event = local.add_event(at(user="ann"), "Private", D("2038-03-01"))
    assert rows(local) == []
    with pytest.raises(ToolError, match="No event"):
        local.cancel_event(at(user="bob"), event["id"])


def test_check_says_what_to_mend(radicale, account):
    account.check()
    for broken, advice in [
        (CalDAV(radicale, "me", "wrong"), "refused access"),
        (CalDAV(radicale, "me", "secret", "Other"), "set name to one of"),
        (CalDAV(f"http://127.0.0.1:{free_port()}/"), "cannot be reached"),
        (CalDAV("not a url"), "not a web address"),
    ]:
        with pytest.raises(ToolError, match=advice):
            broken.check()


def test_the_commands(tmp_path):
    file = tmp_path / "in.ics"
    data = ics("SUMMARY:项目周会|DTSTART:20380301T090000").encode()
    cut = data.index("周".encode()) + 1
    file.write_bytes(data[:cut] + b"\r\n " + data[cut:])
    assert "added: 1" in steadyhand("calendar", "import", file).stdout
    assert [row["title"] for row in as_json("calendar", "list")] == ["项目周会"]
    assert "--force" in steadyhand("calendar", "export", file, status=1).stderr
    steadyhand("calendar", "export", file, "--force")
    assert "项目周会" in file.read_text(encoding="utf-8")
