"""Images in requests and results. They travel as URLs, beside the text and never through it."""

import base64
import os
import re
from collections.abc import Iterable
from contextvars import ContextVar
from hashlib import blake2s
from pathlib import Path

from steadyhand.errors import UsageError

MAX_IMAGE_BYTES = 20 * 2**20
MAX_IMAGES = 20  # in one request or result

LABEL = re.compile(r"\[image [a-z]{10}\]")
# While a tool's result is turned into data: the images found in it, by label.
found_images: ContextVar[dict[str, str]] = ContextVar("found_images")

_KINDS = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}


class Image:
    """A PNG, JPEG, GIF or WebP image, from a path, bytes, or a URL.

    A file is read at once. An http(s) URL is passed on, for the provider to fetch.
    """

    __slots__ = ("url",)

    def __init__(self, source: str | os.PathLike[str] | bytes) -> None:
        if isinstance(source, str) and re.fullmatch(
            r"(?i)https?://[^\x00-\x1f\ud800-\udfff]+", source
        ):
            self.url = source
            return
        data = _bytes_of(source)
        if len(data) > MAX_IMAGE_BYTES:
            raise UsageError("images.too_large", limit=MAX_IMAGE_BYTES // 2**20)
        kind = next((kind for kind, start in _KINDS.items() if re.match(start, data)), None)
        if kind is None:
            raise UsageError("images.unknown_kind")
        self.url = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    def __repr__(self) -> str:
        return label_of(self.url)


def label_of(url: str) -> str:
    """What stands for an image in text. It has no digits, which masking might take for a number."""
    digest = blake2s(url.encode(), digest_size=10).digest()
    return f"[image {''.join(chr(ord('a') + byte % 26) for byte in digest)}]"


def set_aside(image: Image) -> str:
    label = label_of(image.url)
    found_images.get({})[label] = image.url
    return label


def urls_of(images: Iterable[Image] | None) -> list[str]:
    if images is None:
        return []
    listed = list(images) if isinstance(images, Iterable) else [images]
    if not all(isinstance(image, Image) for image in listed):
        value = f"{images!r:.80}"
        raise UsageError("run.bad_option", name="images", expected="[Image(...)]", value=value)
    if len(listed) > MAX_IMAGES:
        raise UsageError("images.too_many", limit=MAX_IMAGES)
    return [image.url for image in listed]


def _bytes_of(source: object) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        kind = type(source).__name__
        raise UsageError("run.bad_option", name="Image", expected="path | bytes | URL", value=kind)
    try:
        if isinstance(source, str) and source.startswith("data:"):
            return base64.b64decode(source.partition(",")[2])
        with Path(source).expanduser().open("rb") as file:
            return file.read(MAX_IMAGE_BYTES + 1)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise UsageError("images.unreadable", source=f"{source!s:.200}", why=why) from None
