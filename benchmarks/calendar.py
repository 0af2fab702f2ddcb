"""The calendar at 100 and 10,000 events, 3% of which repeat: python -m benchmarks.calendar"""

import datetime as dt
import os
import statistics
import tempfile
import time
import timeit
from pathlib import Path

from benchmarks.commands import seconds
from steadyhand.toolkits.calendar import Calendar

RULES = ["WEEKLY"] * 6 + ["WEEKLY;INTERVAL=2", "MONTHLY", "YEARLY", "DAILY;COUNT=10"]


def sample(count):
    """Spread from three years ago to one year ahead."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for n in range(count):
        day = dt.date.today() + dt.timedelta(days=n * 37 % 1460 - 1095)
        lines += ["BEGIN:VEVENT", f"UID:{n}", f"SUMMARY:会议 {n}", "DURATION:PT30M"]
        lines.append(f"DTSTART;TZID=Europe/Berlin:{day:%Y%m%d}T{8 + n % 10:02}0000")
        if n % 100 < 3:
            lines.append(f"RRULE:FREQ={RULES[n // 100 % len(RULES)]}")
        lines.append("END:VEVENT")
    return "\r\n".join([*lines, "END:VCALENDAR"])


def measure(count, folder):
    os.environ["STEADYHAND_HOME"] = str(folder)
    (folder / "in.ics").write_text(sample(count), encoding="utf-8")
    print(f"{count} events")
    print(f"  import command  {seconds('calendar', 'import', folder / 'in.ics', repeats=1):.2f} s")
    calendar, today = Calendar(folder / "data.db"), dt.date.today()
    for name, days in (("day", 0), ("week", 6)):

        def query(days=days):
            return calendar.find(None, dt.UTC, today, today + dt.timedelta(days=days))

        found = len(query())
        cpu = statistics.median(timeit.repeat(query, timer=time.process_time, number=1, repeat=5))
        print(f"  one {name}: {found} found  {cpu * 1000:.0f} ms of CPU")
    print(f"  list --date     {seconds('calendar', 'list', '--date', today):.2f} s")
    print(f"  export command  {seconds('calendar', 'export', folder / 'out.ics', repeats=1):.2f} s")


if __name__ == "__main__":
    for size in (100, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            measure(size, Path(scratch))
