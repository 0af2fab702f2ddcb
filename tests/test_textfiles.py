import pytest

from steadyhand.textfiles import decode

CHINESE = ["买菜", "约翰·史密斯——开会", "张喆"]
WESTERN = ["Pay €20", "Müller", "Größe prüfen"]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [(title, "gbk") for title in CHINESE[:2]]
    + [(title, "cp1252") for title in WESTERN]
    + [(t, e) for t in CHINESE + WESTERN for e in ("utf-8", "utf-8-sig", "utf-16")],
)
def test_one_short_title_among_plain_ascii(title, encoding):
    text = f"title,date\r\n{title},2027-03-15\r\nRenew passport,2027-03-16\r\n"
    assert decode(text.encode(encoding)) == text
