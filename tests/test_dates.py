import datetime
from contextlib import suppress
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import tool
from steadyhand.dates import Unclear, mentions, read_date, read_datetime, read_time
from tests.scripted import call

NOW = datetime.datetime(2027, 3, 10, 9, 30, tzinfo=ZoneInfo("Europe/London"))  # a Wednesday


def cases(table):
    return [(text, meant) for meant, texts in table.items() for text in texts.split("|")]


DAYS = {
    "2027-03-10": "今天|Today|tonight|周三|this Wednesday",
    "2027-03-11": "明天|tomorrow|明天下午3点|明天3点|tomorrow morning",
    "2027-03-13": "大后天|in three days|3天后|三天以后|3 days from now|Saturday|星期六",
    "2027-03-12": "周五|本周五|on Friday|fri|the day after tomorrow|12号|the 12th",
    "2027-03-19": "下周五|下个星期五|next Friday|Friday next week|next week Friday",
    "2027-03-08": "这周一|last Monday|前天|two days ago",
    "2027-03-05": "上周五|last Friday|3月5日|5.3.2027",
    "2027-03-14": "周日|礼拜天",
    "2027-03-24": "两周后|in 2 weeks",
    "2027-03-31": "月底|end of the month",
    "2027-04-05": "下个月5号|5号|the 5th of next month|四月五日",
    "2028-01-02": "Jan 2|明年1月2日",
    "2027-03-15": "周一|March 15th|3月15号",
}
WITH_YEAR = (
    "2027-03-15|2027/3/15|2027.03.15|20270315|2027年3月15日|二〇二七年三月十五日|２０２７－０３－１５"
    "|15/03/2027|3/15/2027|3/15/27|15.03.2027|15 March 2027|15-Mar-2027|15-Mar-27|Mar 15, 2027"
    "|Monday, March 15, 2027|Mon 15 Mar 2027|2027年3月15日 星期一|2027-03-15 00:00:00"
    "|2027-03-15T09:00|3/15/2027 12:00 AM|2027/3/15 3:00"
)
TIMES = {
    "15:00:00": "3 pm|3PM|3 p.m.|下午3点|下午三点整|15点|下午3:00|3 in the afternoon|at three pm",
    "15:30:00": "3:30 pm|3.30pm|下午三点半|half past three pm|15时30分",
    "14:45:00": "quarter to 3 pm|下午两点三刻",
    "12:00:00": "noon|12 pm|中午|中午12点|上午12点",
    "00:15:00": "12:15 am|凌晨12点一刻|00:15",
    "13:00:00": "中午1点",
    "20:00:00": "今晚8点|晚上八点|tonight at 8|8 in the evening",
    "09:05:00": "9:05|9点05|早上九点零五分",
    "07:00:00": "明早7点|7 o'clock in the morning",
}


@pytest.mark.parametrize(("text", "meant"), cases(DAYS))
def test_days(text, meant):
    assert str(read_date(text, NOW)) == meant


@pytest.mark.parametrize("text", WITH_YEAR.split("|"))
def test_dates_as_files_hold_them(text):
    assert str(read_date(text, NOW, words=False)) == "2027-03-15"


@pytest.mark.parametrize(("text", "meant"), cases(TIMES))
def test_times(text, meant):
    assert str(read_time(text)) == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    cases(
        {
            "2027-03-11 15:00:00+00:00": "明天下午3点|tomorrow at 3 pm|3pm tomorrow",
            "2027-04-01 15:00:00+01:00": "1 April at 15:00",
            "2027-03-10 10:00:00+00:00": "半小时后|in 30 minutes|10 am",
        }
    ),
)
def test_moments_are_in_the_users_zone(text, meant):
    assert str(read_datetime(text, NOW)) == meant


@pytest.mark.parametrize(
    ("text", "code"),
    cases(
        {
            "day_or_month": "01/02/2027 10:00",
            "morning_or_evening": "明天3点|tomorrow at 3|3:00",
            "midnight": "明天晚上12点|Friday midnight",
            "clock_change": "2027-03-28 01:30",
            "impossible": "2027-02-30 10:00|25:00",
            "no_time": "tomorrow|next week|周末|明天或后天10点|not today 10:00|3 pm PST|",
        }
    ),
)
def test_nothing_is_guessed(text, code):
    with pytest.raises(Unclear) as caught:
        read_datetime(text, NOW)
    assert caught.value.code == f"dates.{code}"


def test_a_file_says_which_comes_first_and_holds_no_words():
    assert str(read_date("01/02/2027", NOW, day_first=True)) == "2027-02-01"
    for text in ("tomorrow", "15 March"):
        with pytest.raises(Unclear):
            read_date(text, NOW, words=False)


def test_mentions_in_a_sentence():
    found = mentions("把3号楼的会从周五挪到明天下午3点, or tonight at 8:30; I may sat 2 tests", NOW)
    assert [str(each.value) for each in found] == [
        "2027-03-12",
        "2027-03-11",
        "15:00:00",
        "2027-03-10",
        "20:30:00",
    ]


PIECES = "明天|下|周|五|十|点|半|月|日|年|后|9999|0|12|31|:|-|/|in|days|pm|may|at|next"
pieces = st.sampled_from([*PIECES.split("|"), " "]) | st.text(max_size=2)


@given(st.lists(pieces, max_size=8).map("".join))
def test_any_text_is_read_or_called_unclear(text):
    assert all(each.text for each in mentions(text, NOW))
    with suppress(Unclear):
        assert read_date(str(day := read_date(text, NOW)), NOW) == day
    with suppress(Unclear):
        assert read_datetime(text, NOW).tzinfo == NOW.tzinfo


async def test_any_tools_parameter_takes_words_and_shows_what_they_meant(server, agent):
    @tool
    def remind(when: datetime.datetime, until: list[datetime.date] | None = None):
        return f"{when:%H:%M%z}"

    assistant = agent(remind, timezone="Asia/Shanghai")
    tomorrow = datetime.datetime.now(ZoneInfo("Asia/Shanghai")).date() + datetime.timedelta(1)
    clear = call("remind", when="明天下午3点", until=["tomorrow"])
    server.play([call("remind", when="明天3点")], [clear], "Okay.")
    run = await assistant.run("Go")
    assert "ambiguous" in server.results[0] and "ask the user" in server.results[0].lower()
    assert run.pending[0].arguments == {
        "when": f"{tomorrow}T15:00:00+08:00",
        "until": [str(tomorrow)],
    }
    await assistant.resume(run.id, approve=[run.pending[0].id])
    assert "15:00+0800" in server.results[1] and str(tomorrow) in server.results[1]
