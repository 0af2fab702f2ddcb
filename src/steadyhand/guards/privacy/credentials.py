"""Credentials, by their shape."""

from collections.abc import Iterator

from steadyhand.guards.privacy.patterns import SECRET, Span, compiled

_RUN = "[A-Za-z0-9_-]"
_VENDORS = (
    # OpenAI, and the many that follow it
    rf"sk-(?!learn)(?:(?={_RUN}{{0,80}}[0-9A-Z]){_RUN}{{6,}}|[a-z]{{20,}})",
    r"(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|hf|gsk|r8|npm|shp(?:at|ss|ca)|dop_v1|sbp"
    rf"|lin_api|ntn|lsv2|pcsk)_(?={_RUN}{{0,80}}[0-9A-Z]){_RUN}{{16,}}",
    rf"(?:glpat|xox[abeprs]|xapp|xai|pplx|nvapi|tvly|pypi|GOCSPX)-(?={_RUN}{{0,80}}[0-9A-Z]){_RUN}{{10,}}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:LTAI|AKID|AKLT)[A-Za-z0-9]{12,}|dapi[0-9a-f]{32}",
    rf"AIza{_RUN}{{30,}}|ya29\.{_RUN}{{20,}}|SG\.{_RUN}{{16,}}+\.{_RUN}{{16,}}",
    rf"eyJ{_RUN}{{6,}}+(?:\.{_RUN}*+){{2}}(?:\.{_RUN}++){{0,2}}",  # JWT
    rf"[0-9]{{8,10}}:AA{_RUN}{{30,}}|[0-9a-f]{{32}}\.[A-Za-z0-9]{{16}}\b",  # Telegram, GLM
)
_PREFIXED = rf"(?<!{_RUN})({'|'.join(_VENDORS)})"
_PREFIX = (
    r"sk-|[sr]k_[lt]|whsec_|gh[pousr]_|github_pat|hf_|gsk_|r8_|npm_|shp|dop_|sbp_|lin_api|ntn_|lsv2"
    r"|pcsk|glpat|xox|xapp|xai-|pplx|nvapi|tvly|pypi-|gocspx|a[ks]ia|ltai|akid|aklt|dapi|aiza|ya29"
    r"|sg\.|eyj|:aa|\.(?<=[0-9a-f]{32}\.)"
)
_KEY_BLOCK = (
    r"(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:[\w\s+/=:,.\\]|-(?!----))*+(?:-----END [A-Z0-9 ]{0,40}-----)?)"
)
_URL_PASSWORD = (
    r"""://[^\s:/"'<>]{0,128}:(?![0-9]{1,5}[/?,])([^\s"'<>]{1,200}?)@"""
    r"(?![^\s/,]{0,64}@|[^\s.:,]{0,64}@)"  # the password itself may hold an @
)
# Each pattern runs only if the lower-cased text has its clue.
_SHAPES = (
    ("private key", _KEY_BLOCK),
    ("://", _URL_PASSWORD),
    ("bearer ", r"(?i:bearer) +(?=[\w.~+/-]{0,40}[0-9]|[\w.~+/-]{20})([\w.~+/=-]{6,})"),
    ("basic ", r"Basic (?=[A-Za-z]{0,40}[0-9=]|\w[a-z]{0,3}[A-Z])([A-Za-z0-9+/]{11,}={0,2})"),
    ("hooks", r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})"),
    ("curl ", r" (?:-u|--user) ['\"]?[^\s:]{1,64}:([^\s'\"]+)"),
    ("sig", r"[?&](?i:sig|signature|x-amz-signature)=([\w%+/=-]{16,})"),
    ("key=", r"[?&]key=([\w-]{16,})"),
    ("?", r"[?&](?i:appid|ak|sk)=([0-9A-Za-z]{24,})"),
    ("mysql", r"mysql\w{0,8} [^\n]{0,120}?(?<= )-p([^\s'\"]+)"),
)
# A key of an unknown vendor is told from an identifier by its prefix, or by the words around it.
_LONG_RUN = r"(?<![A-Za-z0-9_/+.=-])[A-Za-z0-9][A-Za-z0-9_/+-]{23,}+={0,2}"
_OWN_PREFIX = (
    r"(?i)(?:[a-z]{2,10}_(?:live|test)|(?:[a-z]{2,10}[_-])?(?:key|api|secret|token|pat|[as]k))[_-]"
)
_SIGNING_IN = (
    r"(?i)(?:sign|log)(?:ged|ed)?[ -]?in\b|unauthori|authenticat|credential|登录|鉴权|认证|凭证"
)
_IDENTIFIER = r"(?i)(?:id|ref|request|trace|commit|hash|user|编号)\W{0,4}\Z"


def looks_random(text: str) -> bool:
    """Whether it is a long run of hexadecimal digits, or of mixed letters that spell no words."""
    if not compiled(r"[A-Za-z0-9_/+=-]{20,}").fullmatch(text) or not compiled("[0-9]").search(text):
        return False
    if compiled("(?=.*[a-f])[0-9a-f]{32,}").fullmatch(text):
        return True
    fewer = min(sum(map(str.isupper, text)), sum(map(str.islower, text)))
    in_words = sum(map(len, compiled("[a-z]{4,}").findall(text)))
    return 5 * fewer >= len(text) and 5 * in_words <= 2 * len(text)


def _unknown_keys(text: str) -> Iterator[Span]:
    for run in compiled(_LONG_RUN).finditer(text):
        key, start = run[0], run.start()
        if prefix := compiled(_OWN_PREFIX).match(key):
            key = key[prefix.end() :]
        around = text[max(0, start - 40) : start], text[run.end() : run.end() + 30]
        like_aws = len(key) == 40 and ("/" in key or "+" in key)
        told = prefix or like_aws or compiled(_SIGNING_IN).search(" ".join(around))
        is_commit = len(key) == 40 and key.islower()
        if (
            told
            and not is_commit
            and looks_random(key)
            and not compiled(_IDENTIFIER).search(around[0])
        ):
            yield *run.span(), SECRET


def find_credentials(text: str, lowered: str) -> Iterator[Span]:
    patterns = [pattern for clue, pattern in _SHAPES if clue in lowered]
    if is_long := compiled("[A-Za-z0-9_/-]{15}").search(text):
        yield from _unknown_keys(text)
    if (is_long or "sk-" in text) and compiled(_PREFIX).search(lowered):
        patterns.append(_PREFIXED)
    for pattern in patterns:
        for match in compiled(pattern).finditer(text):
            yield *match.span(1), SECRET
