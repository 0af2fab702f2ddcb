"""The rules as pure functions: nothing here opens a connection."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from steadyhand import ToolError, UsageError
from steadyhand.toolkits.http import Host
from steadyhand.toolkits.http.exchange import Exchange
from steadyhand.toolkits.http.hosts import host_for, is_public, parse_url
from steadyhand.toolkits.http.pages import read_body

NOT_PUBLIC = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1
255.255.255.255 198.18.0.1 192.0.0.9 :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00::1 ff0e::1 ::7f00:1
::ffff:10.0.0.1 ::ffff:8.8.8.8 64:ff9b::a00:1 2002:a00:1:: 2001::1 0x7f.1 2130706433 010.0.0.1"""


def test_which_addresses_are_public():
    assert list(filter(is_public, NOT_PUBLIC.split())) == []
    assert all(map(is_public, ["8.8.8.8", "172.32.0.1", "2606:4700::1111"]))


@pytest.mark.parametrize(
    ("host", "allowed", "refused"),
    [
        ("A.example", "https://a.EXAMPLE./x http://a.example:80", "https://a.example:8443"),
        ("a.example", "https://a.example:443", "https://xa.example https://a.example.b.example"),
        ("a.example", "https://a.example/@x", "https://u:p@a.example https://a.example@b.example"),
        ("a.example", "http://a.example", r"ftp://a.example https://b.example\.a.example"),
        ("*.a.example", "https://x.y.a.example", "https://a.example https://xa.example"),
        ("https://a.example/", "https://a.example", "http://a.example"),
        ("a.example:80", "http://a.example", "https://a.example"),
        ("例子.example", "https://例子.example https://xn--fsqu00a.example", "https://例.example"),
        ("127.0.0.1:81", "http://127.0.0.1:81", "http://127.1:81 http://0x7f000001:81"),
        ("[::1]:81", "http://[0:0::1]:81", "http://[::1]:82 http://[::1%25lo]:81"),
    ],
)
def test_what_a_host_covers(host, allowed, refused):
    def covered(address):
        return (url := parse_url(address)) and host_for(url, [Host(host)])

    assert all(map(covered, allowed.split())) and not any(map(covered, refused.split()))


@pytest.mark.parametrize(
    "host", ["", "*", "*.", "a.example/v1", "u:p@a.example", "127.1", "*.1.2.3.4", "a b", "a:0"]
)
def test_a_bad_host_is_refused_where_it_is_written(host):
    with pytest.raises(UsageError, match="not a host"):
        Host(host)


def test_header_values_show_in_no_repr_or_error():
    table = {"host": "a.example", "headers": {"X-Key": "hunter22"}}
    assert "hunter22" not in repr(TypeAdapter(Host).validate_python(table))
    with pytest.raises(UsageError) as raised:
        Host("a.example", {"X-Key: hunter22": ""})
    assert "hunter22" not in str(raised.value)


def test_credentials_never_go_over_a_downgrade():
    def admit(host, base=None):
        exchange = Exchange([Host(host, {"X-Key": "hunter22"})], 1, "en")
        return exchange.admit("http://a.example/", base)

    assert admit("http://a.example")
    for host, base in [("a.example", None), ("http://a.example", parse_url("https://a.example"))]:
        with pytest.raises(ToolError, match="plain http"):
            admit(host, base)


def test_links_on_a_page_can_be_followed():
    page = read_body('<a href="../b">Next</a> <a href="#x">Top</a>', "text/html", "http://a/c/d")
    assert page == {"text": "Next (http://a/b) Top"}


def joined(pieces):
    return st.lists(st.sampled_from(pieces.split()) | st.text(max_size=2)).map("".join)


@given(joined(r"a.example b.example / \ @ : . # ? [ ] % 443 。"))
def test_no_spelling_of_a_url_reaches_another_host(rest):
    try:
        url, _ = Exchange([Host("a.example")], 1, "en").admit(f"https://{rest}")
    except ToolError:
        return
    assert (url.raw_host.rstrip("."), url.port) == ("a.example", 443)


@given(joined('< > </ <a href= <![ <!-- --> <! <? &# ; " <script> <pre> </a> //['))
def test_any_markup_becomes_text(markup):
    assert isinstance(read_body(f"x{markup}", "text/html", "http://a/")["text"], str)
