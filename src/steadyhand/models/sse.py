"""Server-sent events, from bytes that may be split anywhere."""

from steadyhand.jsondata import dumps, loads


class EventDecoder:
    """Yields each event's data. Works on bytes, so U+2028 and half a character are harmless."""

    def __init__(self) -> None:
        self._partial: list[bytes] = []  # a line whose end has not come
        self._data: list[bytes] = []
        self._after_cr = False
        self._is_error = False  # the event is named "error"

    def feed(self, received: bytes) -> list[bytes]:
        if self._after_cr:
            received = received.removeprefix(b"\n")
        self._after_cr = received.endswith(b"\r")
        if b"\r" in received:
            received = received.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        lines = received.split(b"\n")
        rest = lines.pop()
        if lines and self._partial:
            lines[0] = b"".join((*self._partial, lines[0]))
            self._partial.clear()
        if rest:
            self._partial.append(rest)
        events, data = [], self._data
        for line in lines:
            if line.startswith(b"data:"):
                # Some servers leave out the blank line. In JSON, "{" never follows "}".
                if data and data[-1].endswith(b"}") and line[5:].lstrip()[:1] in (b"{", b"["):
                    events.append(b"\n".join(data))
                    data.clear()
                data.append(line[5:].strip())
            elif not line:
                if data:
                    payload = b"\n".join(data)
                    events.append(_error(payload) if self._is_error else payload)
                    data.clear()
                self._is_error = False
            elif line.startswith(b"event:"):
                self._is_error = line[6:].strip() == b"error"
            elif line.startswith((b"error:", b'{"error"')):  # llama.cpp; a gateway that gives up
                events.append(_error(line.removeprefix(b"error:")))
        return events

    def close(self) -> list[bytes]:
        """The last event, if the server did not end it."""
        return self.feed(b"\n\n\n")


def _error(payload: bytes) -> bytes:
    """Whatever an error event holds, in the shape that all formats share."""
    try:
        return dumps({**loads(payload), "object": "error"})
    except (ValueError, TypeError):
        return dumps({"object": "error", "message": payload.decode(errors="replace")})
