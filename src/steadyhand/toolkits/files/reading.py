"""A file's text, or the reason why it cannot be shown."""

from pathlib import Path

from steadyhand import ToolError
from steadyhand.catalogue import Language, say
from steadyhand.textfiles import decode
from steadyhand.toolkits.secret_files import MAX_BYTES, holds_private_key, read_regular


class Unreadable(ToolError):
    """A file that is no secret, but whose content cannot be had as text."""


def read_text(real: Path, shown: str, language: Language) -> str:
    try:
        if real.lstat().st_size > MAX_BYTES:
            megabytes = MAX_BYTES // 1_000_000
            raise Unreadable(say("files.too_large", language, path=shown, megabytes=megabytes))
        data = read_regular(real)
    except OSError as error:
        why = error.strerror
        raise Unreadable(say("files.unreadable", language, path=shown, why=why)) from None
    if data is None:
        raise Unreadable(say("files.not_file", language, path=shown))
    if holds_private_key(data):
        raise ToolError(say("files.secret", language, path=shown))
    text = None if data.startswith(b"%PDF-") else decode(data)  # a PDF can pass for text
    if text is None:
        raise Unreadable(say("files.binary", language, path=shown))
    return text.replace("\r\n", "\n").replace("\r", "\n")
