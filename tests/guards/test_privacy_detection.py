"""What is masked and what is left alone. The samples are made up and model-labelled."""

import json
import random
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand.core.vault import Vault
from steadyhand.guards.privacy import KINDS, redact_credentials
from steadyhand.guards.privacy.masking import Masker


def mask(value, vault=None):
    return Masker({*KINDS, "SECRET"}, (vault or Vault("salt")).placeholder).mask(value)


# What must go stands between « and ».
PERSONAL = {
    "PHONE": r"""
        请拨打«13812345678»联系我
        «138 1234 5678»
        手机«１３８１２３４５６７８»。
        «+86 138-1234-5678» or so
        «008613812345678»
        «(+86) 13812345678»
        «8613812345678»
        座机«010-62345678»
        «（0755）8234 5678»
        «0571 8765432»
        call «(415) 555-2671».
        «415.555.2671»
        «1-800-555-0199»
        «555-123-4567 x12»
        «+1 415 555 2671»
        «+44 (0)20 7946 0958»
        «020 7946 0958»
        «07700 900123»
        «+49 30 901820»
        «+33612345678»
        «06 12 34 56 78»
        tel: «555 0134»
        Phone number is «4155552671»
        tel«13812345678»
        电话«62345678»
        {"mobile": «4155552671», "n": 1}
        <a href="tel:«5550134»">x</a>
        <td>Phone</td><td>«555 0134»</td>
        https://x.test/?p=«%2B8613812345678»&a=1
        \u7535\u8bdd«13812345678»
        a,«13812345678».0,b
        line\n«13812345678»
    """,
    "EMAIL": r"""
        邮箱是«li.lei@example.com»请查收
        «ｌｉ＠ｅｘａｍｐｌｅ．ｃｏｍ»
        <«a+b@mail.example.co.uk»>.
        '«o'neil@example.org»'
        ?to=«li%40example.com»&x=1
        «li\u0040example.com»
        «li&#64;example.com»
        hi\n«li@example.com»
        «13812345678@qq.example»
        «josé@example.es»
    """,
    "ID": """
        身份证«11010519491231002X»已核验
        «110105 19491231 002x»
        «130503670401001»
        «078-05-1120»
        SSN: «078051120»
        护照号«E12345678»
        Passport No. «C01X00T47»
        {'passport_number': '«533380006»'}
    """,
    "CARD": """
        paid with «4111 1111 1111 1111» 12/27
        «5555-5555-5555-4444»
        «378282246310005»
        «3782 822463 10005»
        用«6212345678901234569»付款
        «6212 3456 7890 1234 569»
        «DE89 3704 0044 0532 0130 00» EUR
        «GB82WEST12345698765432»
        卡号：«6222020200112233445»
    """,
    "ADDRESS": """
        请寄到«北京市朝阳区建国路88号SOHO现代城A座1203室»，谢谢
        «上海市浦东新区张杨路500弄12号301室»
        他住在«阳光小区3栋2单元501»。
        «中关村大街二十七号»
        «杭州市文三路 90 号»
        地址：«幸福里3-2-501»，明天到
        at «221B Baker Street, London NW1 6XE» today
        «1600 Pennsylvania Ave NW, Washington, DC 20500»
        «350 5th Avenue, Suite 3400»
        «Flat 2, 10 Downing Street»
        ship to «742 evergreen road».
        «1 Hacker Way»
        «Hauptstraße 5», Berlin
        «12 rue de la Paix»
        «Via Roma 10»
        «P.O. Box 1234»
        «No. 88 Jianguo Road»
        ?q=«%E5%BB%BA%E5%9B%BD%E8%B7%AF88%E5%8F%B7»
        ?q=«12+Main+Street»&z=1
    """,
}
# Split, so that secret scanners leave this file alone.
RANDOM = "a1B2c3D4e5" * 4
CREDENTIALS = rf"""
    key «sk-{RANDOM}» here
    密钥«ghp_{RANDOM}»已失效
    «AKIA{RANDOM[:16].upper()}»
    «xoxb-1234-{RANDOM}»
    «AIza{RANDOM[:35]}»
    «eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}»
    postgres://admin:«p@ss/w0rd»@db.example.com:5432/app
    redis://:«hunter2»@cache
    Authorization: «Bearer abc123def456»
    sent Bearer «abc123def456» twice
    DB_PASSWORD=«correct horse, battery»
    export STRIPE_KEY="«abcd1234efgh»"
    Server=db;Password=«hunter2»;User Id=sa
    {{"password": "«hun\"ter»", "user": "li"}}
    {{\"api_key\": \"«abc»\"}}
    User(name='li', password='«hunter»')
    <password>«hunter»</password> ok
    <input name="password" value="«hunter»">
    the password is «hunter2»
    密码是«abc12345»，请保管
    https://x.test/?access_token=«abc123»&page=2
    Cookie: «sid=abc; theme=dark»
    «-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----» end
"""
HARMLESS = """
    Order 13812345678 shipped
    订单号：13812345678
    tracking number 4111111111111111
    {"orderId": 13812345678}
    ORD-20250101-0001 and INV-2025-000123
    SF1234567890123 1Z999AA10123456784
    9400 1000 0000 0000 0000 00
    112-1234567-1234567
    202501011234567890
    2025-01-02 10:30:00+08:00
    01-02-2025 10:30 and 02.01.2025
    20250102103000
    1735689600 1735689600123 1735689600123456 1735689600.123
    ¥13812345678 or 13812345678元 or 1,381,234,567.89
    3.13812345678 and +12.3456789
    39.904200, 116.407400
    +37.774929 -122.419416
    v1.20.3 and 10.0.19045.3803
    192.168.100.1234 10.200.100.254:8080
    ISBN 978-7-111-54742-6 0-306-40615-2 9787111547426
    北京市朝阳区
    朝阳区的天气
    Room 301
    3号会议室
    地铁10号线
    建国路1号线站
    我知道3号放假
    3 Main points
    5 Google Drive files
    2 miles down the road
    at 10:30 Main Street closes
    logo@2x.png git@github.com:a/b.git react@18.2.0
    token_count: 1234567, next_page_token=abc123def456
    ip_address: 10.0.0.1
    Address: Shanghai
    Invalid password: must be longer
    Reset your password today
    the hotel 1234567 has keys
    scikit-learn sk-learn-compatible-estimators
    https://example.com:8080/users/@li
    Basic information
    01 05 12 23 33
    100 200 3000
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def parts(sample):
    before, _, rest = sample.partition("«")
    return before, *rest.split("»")


PERSONAL_SAMPLES = [(kind, line) for kind, text in PERSONAL.items() for line in lines(text)]


@pytest.mark.parametrize(("kind", "sample"), PERSONAL_SAMPLES)
def test_personal_data_becomes_a_placeholder(kind, sample):
    before, real, after = parts(sample)
    vault = Vault()
    masked = mask(before + real + after, vault)
    assert masked == before + vault.placeholder(kind, real) + after
    assert mask(masked, vault) is masked
    assert vault.reveal(masked) == before + real + after


@pytest.mark.parametrize("sample", lines(CREDENTIALS))
def test_credentials_are_removed_and_never_stored(sample):
    before, real, after = parts(sample)
    vault = Vault()
    masked = mask(before + real + after, vault)
    assert masked == f"{before}[REDACTED]{after}" == redact_credentials(before + real + after)
    assert mask(masked) is masked
    assert not vault.values


@pytest.mark.parametrize("text", lines(HARMLESS))
def test_harmless_text_is_untouched(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("value", "real"),
    [
        ({"手机": 13812345678}, "13812345678"),
        ({"x": 13812345678.0}, "13812345678"),
        ({"13812345678": "Li"}, "13812345678"),
        ({"phones": ["555 0134"]}, "555 0134"),
        ({"phone": {"home": 5550134}}, "5550134"),
        ({"homeAddress": "Kungsvik 4, Lund"}, "Kungsvik"),
        ({"address": {"line1": "4 The Green"}}, "Green"),
        ({"password": "hunter2"}, "hunter2"),
        ({"pin": 4821}, "4821"),
        ({"order": "call 13812345678"}, "13812345678"),
        ({"name": "DB_PASSWORD", "value": "hunter"}, "hunter"),
        ([["name", "password"], ["li", "hunter"]], "hunter"),
        ({"columns": ["name", "tel"], "rows": [["li", 5550134]]}, "5550134"),
        ('Users\nname,password,tel\n"Li, Lei",hunter,5550134\n', "hunter"),
        ("| name | tel |\n|---|---|\n| li | 555 0134 |", "555 0134"),
        ("<tr><th>Tel</th><th>Name</th></tr><tr><td>555 0134</td><td>Li</td></tr>", "555 0134"),
    ],
)
def test_keys_and_columns_say_what_a_value_is(value, real):
    masked = mask(value)
    assert real not in json.dumps(masked, ensure_ascii=False)
    assert mask(masked) is masked


@pytest.mark.parametrize(
    "value",
    [
        {"ip_address": "10.0.0.1", "token_count": 12345678, "next_page_token": "abc123def456"},
        {"phone_model": "X 1234567", "email_subject": "Hi", "address": "Shanghai"},
        {"order_id": 13812345678, "tracking_no": "4111111111111111", "订单号": "13812345678"},
        {"orders": [{"id": 13812345678}], "created": 1735689600123, "amount": 13812345678.5},
        {"orders": {"4155552671": "shipped"}},
        {
            "has_password": "yes",
            "password": None,
            "mobile": True,
            "token": "hello",
            "key": "a1b2c3",
        },
        {"address": "0x52908400098527886E0F7030069857D2E4169EE7", "地址": "北京市朝阳区"},
        "order_no,qty\n13812345678,2\n",
    ],
)
def test_harmless_data_is_returned_as_the_same_object(value):
    assert mask(value) is value


def test_random_identifiers_are_untouched():
    draw = random.Random(1).getrandbits
    codes = [[str(uuid.UUID(int=draw(128))), f"{draw(160):040x}"] for _ in range(3000)]
    assert [pair for pair in codes if mask(pair) is not pair] == []


FRAGMENTS = ["".join(parts(sample)) for _, sample in PERSONAL_SAMPLES] + lines(HARMLESS)


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=6).map("".join))
def test_masking_is_idempotent_and_reversible(text):
    vault = Vault()
    masked = mask(text, vault)
    assert mask(masked, vault) == masked
    assert "[REDACTED]" in masked or vault.reveal(masked) == text
