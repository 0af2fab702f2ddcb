import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Toolkit, lint, tool
from tests.cli.command import steadyhand
from tests.examples_runner import EXAMPLES, run_example

GOOD = "Find a customer's parcels. Use it when the user asks where a delivery is."


def made(name="find_parcels", description=GOOD, effect="read", **properties):
    parameters = {"type": "object", "properties": properties}
    definition = {"name": name, "description": description, "parameters": parameters}
    return tool(lambda **_: None, definition=definition, effect=effect)


def text(description, **more):
    return {"type": "string", "description": description, **more}


def rules(*tools):
    return [finding.rule for finding in lint(tools)]


@pytest.mark.parametrize(
    ("description", "effect", "expected"),
    [
        (GOOD, "read", []),
        ("查询客户的包裹。当用户询问快递到哪了时使用。", "read", []),
        ("Returns parcels. Call this for questions on deliveries.", "read", []),
        ("", "read", ["no_description"]),
        ("Finds the parcels.", "read", ["what", "when"]),
        ("查询", "read", ["what", "when"]),
        ("Use it when the user asks about deliveries.", "read", ["what"]),
        ("Find the parcels that are in use by a customer.", "read", ["when"]),
        ("查询客户的包裹和送达时间。", "read", ["when"]),
        ("Recall a parcel. Use it when the user wants it back.", "write", ["rules"]),
        ("召回包裹。用户想撤回快递时使用。", "write", ["rules"]),
        ("Recall a parcel. Use it when the user asks. Only before delivery.", "write", []),
        ("召回包裹。用户想撤回快递时使用。只能召回未签收的包裹。", "write", []),
    ],
)
def test_descriptions(description, effect, expected):
    assert rules(made(description=description, effect=effect)) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("get_order list_posts summarize_text unzip_file get_s3_url get_start_and_end", []),
        ("parcels parcel_search order_status weather_info user_list", ["verb_first"]),
        ("findParcels Find_Parcels find-parcels", ["snake_case"]),
        ("delete_parcel send_mail book_room get_or_create_user", ["write_as_read"]),
        ("parcel_delete email_send", ["verb_first", "write_as_read"]),
    ],
)
def test_names(names, expected):
    assert {name: rules(made(name)) for name in names.split()} == dict.fromkeys(
        names.split(), expected
    )


def test_the_description_can_vouch_for_a_name():
    assert rules(made("add", "Add two numbers. Use it for exact sums.")) == []
    assert rules(made("weigh_parcel", "Weigh a parcel in grams. Use it for postage.")) == []
    assert rules(made("add_todo", "Add a todo to the list. Use it for tasks.")) == ["write_as_read"]


@pytest.mark.parametrize(
    ("name", "schema", "expected"),
    [
        ("city", text("The city or town, such as Oslo."), []),
        ("query", text("A name or an address."), []),
        ("query", text("要搜索的标题或正文。"), []),
        ("time_zone", text("An IANA name, such as Europe/Oslo."), []),
        ("note", text("Why the date changed."), []),
        ("day", text("The day.", format="date"), []),
        ("status", text("Its state.", enum=["open", "lost"]), []),
        ("city", {"type": "string"}, ["undescribed"]),
        ("user_id", text("user id"), ["undescribed"]),
        ("userID", text("Whose parcels."), ["snake_case"]),
        ("start_date", text("From when."), ["date"]),
        ("start", text("As YYYY-MM-DD."), ["date"]),
        ("start", text("出发日期"), ["date"]),
        ("due", {"type": ["string", "null"], "description": "By when."}, ["date"]),
        ("status", text("Its state."), ["enum"]),
        ("size", text("One of small, medium, large."), ["enum"]),
        ("size", text("The box: small, medium or large."), ["enum"]),
        ("size", text("small, medium or large"), ["enum"]),
        ("size", text("Which box (small, large)"), ["enum"]),
        ("query", text("Words to look for (title/body)."), []),
        ("size", text("'small' or 'large'"), ["enum"]),
        ("size", text("箱子大小：大、中、小"), ["enum"]),
        ("size", text("大小（small/large）"), ["enum"]),
        ("filter", {"description": "Which.", "properties": {"day": {"type": "string"}}}, ["date"]),
    ],
)
def test_parameters(name, schema, expected):
    assert rules(made(**{name: schema})) == expected


def test_a_prerequisite_must_be_named():
    assert rules(tool(made(), requires="list_depots")) == ["prerequisite"]
    assert rules(tool(made(description=f"{GOOD} After list_depots."), requires="list_depots")) == []


def test_near_duplicates():
    other = "Look for shipments. Use it for tracking."
    chinese = "查询客户寄出的包裹现在的位置。用户询问快递进度时使用。"
    assert rules(made(), made("search_parcel_v2", other)) == ["duplicate"]
    assert rules(made(), made("list_boxes")) == ["duplicate"]
    alike = made("get_box", chinese), made("fetch_mail", chinese.replace("查询", "获取"))
    assert rules(*alike) == ["duplicate"]
    assert rules(made(), made("search_parcels", f"{other} Else use find_parcels.")) == []
    assert rules(made(), made("find_depots", other)) == []


def test_too_many_tools_unless_they_are_grouped():
    things = ["".join(pair) for pair in zip("bcdfghjklmn", "aeiouaeioua", strict=True)]
    tools = [made(f"get_{t}x", f"Get a {t}x by {t}z. Use it for {t}q.") for t in things]
    assert rules(*tools[:10]) == [] and rules(*tools) == ["too_many"]
    group = type("Group", (Toolkit,), {each.name: each for each in tools[:5]})
    assert rules(group(), *tools[5:]) == []


@given(st.from_regex(r"[A-Za-z0-9_-]{1,20}", fullmatch=True), st.text(), st.text(min_size=1))
def test_any_definition_gets_findings_with_a_fix(name, description, parameter):
    found = lint([made(name, description, **{parameter: text(description)})])
    assert all(finding.problem and finding.fix for finding in found)


def test_the_command(tmp_path, monkeypatch):
    file = tmp_path / "tools.py"
    file.write_text(
        "from steadyhand import Toolkit, tool\nprint('loading')\nclass Shop(Toolkit):\n"
        "    @tool(effect='read')\n    def deleteOrder(\n        self,\n        day: str,\n"
        "    ): ...\nshop = Shop()\n"
    )
    found = json.loads(steadyhand("lint", file, "--json", status=1).stdout)
    assert {(each["rule"], each["file"], each["line"]) for each in found} == {
        *((rule, str(file), 5) for rule in ("snake_case", "write_as_read", "no_description")),
        *((rule, str(file), 7) for rule in ("undescribed", "date")),
    }
    assert "missing.py" in steadyhand("lint", "missing.py", status=1).stderr
    monkeypatch.setenv("STEADYHAND_LANG", "zh")
    printed = steadyhand("lint", EXAMPLES / "lint.py", status=1).stdout
    assert "lint.py:10: orders: 名称没有以动词开头" in printed and "list_orders:" not in printed


def test_our_own_toolkits_pass(tmp_path):
    assert "Findings: 0." in steadyhand("lint").stdout
    assert not (tmp_path / "home").exists()


def test_the_example():
    printed = run_example("lint")
    assert "get_orders" in printed and printed.endswith("mended: 0\n")
