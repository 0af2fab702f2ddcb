"""What a key, a column name or a label says about the value that goes with it."""

from collections.abc import Iterator
from functools import lru_cache

from steadyhand.guards.privacy.credentials import looks_random
from steadyhand.guards.privacy.patterns import PLAIN, SECRET, TEN_DIGITS, Span, compiled, words

TOKEN = "TOKEN"  # a label that means a credential only if the value looks like one
CONTACT = "CONTACT"  # one that means a phone number only if the value could be one
KEY = "KEY"  # one that means a credential only if the value is random
PART = "PART"  # a key such as "number" or "home", which means what its parent means

# Every label but a plain one contains one of these.
STEMS = (
    "phone|tel|mob|cell|fax|whatsapp|msisdn|landline|addr|street|ssn|social|pass|pwd|pin|licen[cs]e"
    "|id.?(?:card|n[ou])|(?:national|tax|citizen).?id|card|iban|acc(?:oun)?t|secret|token|key|auth"
    "|cookie|cred|驾照|cv[vc]|otp|电话|電話|手机|手機|座机|传真|联系方式|地址|住址|身份证|护照|证件"
    "|驾驶证|社保|卡|账[号户]|密码|密碼|口令|[密秘私]钥|令牌|验证码|contact|calle[re]|recipient|联系人"
    '|to(?=":)|from(?=":)'
)
_PLAIN_NAMES = (
    "order|ord|tracking|waybill|awb|shipment|parcel|invoice|inv|receipt|transaction|txn|trade|sku"
    "|serial|isbn|ean|upc|imei|barcode|ticket|booking|confirmation|ref|amount|total|price|balance"
    "|revenue|count|bytes|size|timestamp|version"
)
_AFTER_PLAIN = (
    rf"(?:(?<![a-z])(?:{_PLAIN_NAMES})s?(?:[ _-]?(?:id|no|nr|num|number|code|ref)s?)?"
    r"|订单|运单|单号|单编号|流水号?|发票(?:号码?|代码)?|交易号|序列号|条形?码|金额|余额|总额|时间戳)"
    r"""(?: is|[是为])?[ "'#:=.*\[-]{0,6}\Z"""
)
_QUALIFIERS = words("number numbers no nr num value line text str list home work office primary id")
_NAMES = {
    "PHONE": "phone telephone tel mobile mob cell cellphone mobilephone fax whatsapp msisdn "
    "landline phonenumber phoneno telno",
    "ADDRESS": "address addresses addr street streetaddress",
    "ID": "ssn socialsecurity passport idcard identitycard idnumber idno idnum nationalid taxid "
    "citizenid driverlicense driverslicense drivinglicence",
    "CARD": "card cardno cardnumber creditcard bankcard iban bankaccount accountnumber accountno",
    SECRET: "password passwd passphrase passcode pwd secret apikey appkey accesskey secretkey "
    "privatekey accountkey authkey masterkey signingkey encryptionkey licensekey passwordhash "
    "appsecret clientsecret accesstoken refreshtoken authtoken apitoken cvv cvc otp pin "
    "pgpassword secretkeybase dbpass smtppass mailpass userpass",
    TOKEN: "token pass auth authorization cookie credential cred",
    CONTACT: "contact caller callee recipient",
    KEY: "key",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_CHINESE = {
    "PHONE": ("电话", "電話", "手机", "手機", "座机", "传真", "联系方式"),
    "ADDRESS": ("地址", "住址"),
    "ID": ("身份证", "护照", "证件", "驾驶证", "驾照", "社保"),
    "CARD": ("卡", "银行账", "银行账户", "收款账"),
    SECRET: ("密码", "密碼", "口令", "密钥", "秘钥", "私钥", "令牌", "验证码"),
    CONTACT: ("联系人",),
}
# Words that give the label after them another meaning.
_OTHER_SENSE = {
    "ADDRESS": words(
        "ip ipv mac email mail web url server host remote local bind listen memory base wallet "
        "contract proxy"
    ),
    TOKEN: words("page next prev previous continuation cursor pagination sync eos bos pad"),
    KEY: words("public primary foreign idempotency cache object partition sort row file doc issue"),
    SECRET: words("has is require requires use show gpio"),
}
_NO_SECRET = (
    r"(?i)(?:true|false|yes|no|none|null|nil|n/a|required|optional|missing|invalid|incorrect|wrong"
    r"|expired|string|str|unset|[*•x]+)\.?|(?:must|should|cannot|is|not|too|the|field)(?: .*)?"
    r"|\$\{\w+\}"
    r"|/(?:home|usr|var|tmp|root|opt|Users)\b.*|.{0,4}(?:错误|不正确|不能|必须|过期|无效).*"
)
_START = r"(?<![0-9A-Za-z])(?![0-9]{4}-[01][0-9]-[0-3][0-9]\b)"  # of a number that is no date
_PHONE = _START + r"\(?\+?[0-9](?:[ ().-]{0,2}[0-9]){6,16}"
_VALUES = {
    "PHONE": _PHONE + r"(?![0-9]|\.[1-9])",
    "ID": _START + r"(?:[A-Za-z]{1,5}|[A-Z]{2} )?"
    r"(?:[0-9](?:[ -]?[0-9]){5,19}|[0-9][0-9A-Z]{7})[0-9A-Za-z]{0,8}(?:\([0-9A]\))?",
    "CARD": _START + r"(?:[A-Za-z]{2}[0-9]{2} ?[A-Za-z]{0,4} ?)?"
    r"[0-9](?:[ -]?[0-9]){7,29}",
}
_NO_STREET = (
    r"(?i)://|@|^[\x00-/:-~]*(?:(?:room|floor|hall|gate|line) \w{1,6}|[0-9]{5,6})$|会议室$|号线$"
    r"|^[0-9.:]{7}|\x00"
)


@lru_cache(maxsize=4096)
def label_of(key: str) -> str | None:
    """The kind that `key` names. Its last word decides: `phone_model` is a model."""
    if len(key) > 64:
        return None
    lowered = key.lower().strip()
    if lowered in ("to", "from"):
        return CONTACT
    parts = [part.lower() for part in compiled("[A-Z]+(?![a-z])|[A-Z]?[a-z]+").findall(key)]
    if compiled(STEMS).search(lowered) and (kind := _personal(key, lowered, parts)):
        return kind
    if len(lowered) > 1 and compiled(_AFTER_PLAIN).search(
        " ".join(parts) if key.isascii() else key
    ):
        return PLAIN
    return PART if key.isascii() and _QUALIFIERS.issuperset(parts) else None


def _personal(key: str, lowered: str, parts: list[str]) -> str | None:
    if not key.isascii():
        name = compiled(r"(?:[号號][码碼]?)?[0-9 ]*(?:[(（].*)?$").sub("", lowered)
        if compiled("(?:ip|mac|url|邮箱|邮件|网络|网站|服务器|链接|下载|接口) ?地址$").search(name):
            return None
        for kind, endings in _CHINESE.items():
            if name.endswith(endings):
                return kind
    is_variable = key.rpartition(" ")[2].isupper() and key.endswith("_KEY")
    if is_variable and not key.endswith(("PUBLIC_KEY", "PRIMARY_KEY")):
        return SECRET if "".join(parts[-2:]) in _KINDS else TOKEN
    while parts:
        for size in (3, 2, 1):
            name = "".join(parts[-size:])
            kind_named = _KINDS.get(name) or _KINDS.get(name.removesuffix("s"))
            if kind_named and name != "tokens":
                others = _OTHER_SENSE.get(kind_named, frozenset())
                return kind_named if others.isdisjoint(parts[-size - 1 : -size]) else None
        if parts[-1] == "id" or parts.pop() not in _QUALIFIERS:
            break
    return None


def follows_plain_label(text: str, at: int) -> bool:
    return at > 0 and bool(compiled(_AFTER_PLAIN).search(text[max(0, at - 30) : at].lower()))


def labelled(label: str, value: str, offset: int = 0) -> Iterator[Span]:
    """The parts of `value` that are what `label` announces."""
    if label == CONTACT:
        for match in compiled(rf"(?<![\w.#-]){TEN_DIGITS}(?!\w|\.[1-9])").finditer(value):
            if not follows_plain_label(value, match.start()):
                yield offset + match.start(), offset + match.end(), "PHONE"
    elif label in _VALUES:
        for match in compiled(_VALUES[label]).finditer(value):
            yield offset + match.start(), offset + match.end(), label
    elif (core := value.strip()) and _fits(label, core):
        start = offset + value.index(core)
        yield start, start + len(core), SECRET if label in (TOKEN, KEY) else label


def _fits(label: str, value: str) -> bool:
    if label == PLAIN:
        return bool(compiled("[0-9A-Z][0-9A-Z .-]{0,40}").fullmatch(value))
    if label == "ADDRESS":  # a city or a district alone is none
        has_number = compiled("[0-9]|[一二三四五六七八九十][号栋幢组]").search(value)
        has_words = compiled(r"[^\W\d]{2}[.,]?\s|\s[^\W\d]{2}|[^\x00-\x7f]").search(value)
        found = has_number and has_words and len(value) <= 200
        return bool(found and not compiled(_NO_STREET).search(value))
    if label == KEY:
        return looks_random(value)
    if label == PART or compiled(_NO_SECRET).fullmatch(value):
        return False
    if label == TOKEN:
        token = value.rpartition(" ")[2]
        mixed = len(token) >= 6 and compiled("[0-9=]").search(token) and not token.isdigit()
        return bool(mixed or len(token) >= 16)
    return not (value.isdigit() and len(value) < 3)
