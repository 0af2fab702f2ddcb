import contextlib
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, UsageError
from steadyhand.toolkits.calculator import Calculator, evaluate
from tests.scripted import call

EXACT = {
    "0.1 + 0.2": "0.3",
    "1/3*3": "1",
    "（１２．５＋３）×２÷４＝？": "7.75",
    "$1,234,567.50 x 2": "2469135",
    "15% of 200": "30",
    "200 * (1 + 10% - 5%)": "210",
    "17 % 5 + 17 mod 5": "4",
    "-2^2 + 2**3**2": "508",
    "2² + 2^-1": "4.5",
    "sqrt(6.25) + (-8)^(1/3) + abs(-1)": "1.5",
    "1.5万 / 1e3": "15",
    "2^100": str(2**100),
    "0^0 + 0^2 + 1^1e99": "2",
}
ROUNDED = {
    "2/3": "0.66666666666666666667",
    "√2": "1.4142135623730950488",
    "round(2.345, 2)": "2.35",
    "round(10000 * (1 + 5%/365)^3650, 2)": "16486.65",
    "(1 + 1e-200)^1e200": "2.7182818284590452354",
    "1e60/3": "3.3333333333333333333e+59",
}
REFUSED = {
    "9**9**9": "too_large",
    "1e999999999": "too_large",
    "0.1^1e99": "too_large",
    "round(1, 1e99)": "too_large",
    "(" * 500 + "1": "too_deep",
    "-" * 500 + "1": "too_deep",
    "1+" * 5000: "too_long",
    "1/0": "by_zero",
    "0^-1": "by_zero",
    "sqrt(-1)": "not_real",
    "1,5 + 2": "comma",
    "0,125": "comma",
    "200 + 10%": "percent_of_what",
    "2027-03-15 + 30": "date",
    "1 000": "unexpected",
    "1.2.3": "unexpected",
    "__import__('os')": "unexpected",
    "": "unfinished",
}


@pytest.mark.parametrize("expression", [*EXACT, *ROUNDED])
def test_results(expression):
    assert evaluate(expression) == ((EXACT | ROUNDED)[expression], expression in ROUNDED)


@pytest.mark.parametrize("expression", REFUSED, ids=lambda text: text[:20])
def test_refusals(expression):
    with pytest.raises(UsageError) as refusal:
        evaluate(expression)
    assert refusal.value.code == f"calculator.{REFUSED[expression]}"


@given(st.lists(st.sampled_from([*"0129.,+-*/^%()√²万e", "round(", "999", "1e999"]), max_size=12))
def test_any_input_gives_a_number_or_a_refusal(pieces):
    with contextlib.suppress(UsageError):
        assert Decimal(evaluate("".join(pieces))[0]).is_finite()


async def test_through_an_agent(server):
    calls = [
        call("calculate", expression="1/3"),
        call("add_to_date", date="2028-01-31", amount=1, unit="months"),
        call("add_to_date", date="2027-03-15", amount=-2, unit="weeks"),
        call("count_days", start="2027-12-31", end="2028-03-01"),
        call("get_weekday", date="2027-03-14"),
        call("add_to_date", date="2027-03-15", amount=10**30, unit="years"),
        call("calculate", expression="1/0"),
    ]
    server.play(calls, then="好的。")
    run = await Agent(server.model(), [Calculator()]).run("帮我算一下")
    third, month, weeks, days, weekday, far, zero = (each.result for each in run.calls)
    assert "四舍五入" in third["note"] and "最后一天" in month["note"]
    assert (month["date"], weeks["date"], days["days"]) == ("2028-02-29", "2027-03-01", 61)
    assert weekday["weekday"].endswith("日") and "9999" in far and "除以了零" in zero
