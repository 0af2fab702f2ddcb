"""Credentials, by their shape."""

from collections.abc import Iterator

from steadyhand.guards.privacy.patterns import SECRET, Span, compiled

_RUN = "[A-Za-z0-9_-]"
_VENDORS = (
    rf"sk-(?={_RUN}{{0,80}}[0-9A-Z]){_RUN}{{16,}}",  # OpenAI, and the many that follow it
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
)


def find_credentials(text: str, lowered: str) -> Iterator[Span]:
    patterns = [pattern for clue, pattern in _SHAPES if clue in lowered]
    if compiled(f"{_RUN}{{15}}").search(text) and compiled(_PREFIX).search(lowered):
        patterns.append(_PREFIXED)
    for pattern in patterns:
        for match in compiled(pattern).finditer(text):
            yield *match.span(1), SECRET
