"""Reading text files as people save them."""

from charset_normalizer import from_bytes

# Left to itself, the detector reads a short GBK file as Korean.
_ENCODINGS = ["utf_8", "gb2312", "utf_16", "gb18030", "cp1252"]
# Other text is hardly ever valid in these two, yet on a short file a guess may outscore them.
_CERTAIN = {"utf_8": "utf_8_sig", "gb2312": "gb18030"}


def decode(data: bytes) -> str | None:
    """The text, or None if the bytes are not text."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    for name, codec in _CERTAIN.items():
        if any(name in match.could_be_from_charset for match in matches):
            return data.decode(codec)
    return str(matches.best()) if matches else None
