"""Reading text files as people save them."""

from charset_normalizer import from_bytes

# Left to itself, the detector reads a short GBK file as Korean.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(data: bytes) -> str | None:
    """The text, or None if the bytes are not text."""
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    return None if best is None else str(best)
