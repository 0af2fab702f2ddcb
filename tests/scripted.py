"""A scripted model server on a real loopback socket."""

import contextlib
import itertools
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = itertools.count(1)
_ENVELOPE = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "test-model"}


def call(name, /, **arguments):
    """One entry of `tool_calls`. A list of them is a reply."""
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"id": f"call_{next(_ids)}", "type": "function", "function": function}


@dataclass
class Raw:
    """A response exactly as given: a JSON or text body, or a stream of `pieces`.

    A piece is an object to send as one server-sent event, bytes to send as they are, or a number
    of seconds to wait.
    """

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    pieces: list | None = None
    cut: bool = False  # drop the connection after the last piece


def chunk(delta, finish_reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return {**_ENVELOPE, "object": "chat.completion.chunk", "choices": [choice]}


def history_fault(messages):
    """Why a strict provider would reject these Chat Completions messages, or None."""
    open_ids, seen, previous = [], set(), None
    for message in messages:
        role = message["role"]
        if role == "tool":
            is_text = isinstance(message["content"], (str, list))
            if message["tool_call_id"] not in open_ids or not is_text:
                return f"bad tool message: {message}"
            open_ids.remove(message["tool_call_id"])
        elif open_ids:
            break
        elif (previous, role) == ("tool", "user"):
            return "a user message follows a tool message"
        elif message.get("tool_calls") == [] or not (
            message.get("content") or message.get("tool_calls")
        ):
            return f"empty message: {message}"
        for each in message.get("tool_calls", []):
            if not each["id"] or each["id"] in seen:
                return f"empty or repeated id: {each}"
            if not isinstance(json.loads(each["function"]["arguments"]), dict):
                return f"arguments are no object: {each}"
            seen.add(each["id"])
            open_ids.append(each["id"])
        previous = role
    return f"unanswered calls: {open_ids}" if open_ids else None


def _completion(reply, stream):
    if isinstance(reply, str):
        reply = {"content": reply}
    elif isinstance(reply, list):
        reply = {"content": None, "tool_calls": reply}
    message = {"role": "assistant", **reply}
    finish = message.pop("finish_reason", "tool_calls" if message.get("tool_calls") else "stop")
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    if not stream:
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return Raw({**_ENVELOPE, "choices": [choice], "usage": usage})
    text, calls = message.pop("content", None) or "", message.pop("tool_calls", None) or []
    pieces = [chunk(message)]
    pieces += [chunk({"content": text[at : at + 3]}) for at in range(0, len(text), 3)]
    pieces += [chunk({"tool_calls": [{**each, "index": n}]}) for n, each in enumerate(calls)]
    pieces += [chunk({}, finish), {**chunk({}), "choices": [], "usage": usage}, b"data: [DONE]\n\n"]
    return Raw(pieces=pieces)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        raw = self.server.respond(self.path, self.headers, request)
        self.send_response(raw.status)
        for name, value in raw.headers.items():
            self.send_header(name, value)
        if raw.pieces is None:
            is_text = isinstance(raw.body, str)
            body = (raw.body if is_text else json.dumps(raw.body)).encode()
            self.send_header("Content-Type", "text/html" if is_text else "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
            return
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in raw.pieces:
            if isinstance(piece, (int, float)):
                time.sleep(piece)
                continue
            data = piece if isinstance(piece, bytes) else f"data: {json.dumps(piece)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if raw.cut:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")


class ScriptedServer(ThreadingHTTPServer):
    """Plays replies in order, and rejects an illegal history as a strict provider would.

    A reply is a string (an answer), a list of `call(...)`, a message as a dict, a `Raw` response,
    or a function from the request body to one of these.
    """

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.play()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def play(self, *replies, then=None):
        """Start a new script. `then` answers every request after the listed replies."""
        self.replies, self.then = list(replies), then
        self.requests, self.paths, self.headers = [], [], []
        return self

    def model(self, **options):
        from steadyhand import Model

        return Model("test-model", **{"base_url": self.url, "api_key": "test", **options})

    @property
    def sent(self):
        """The messages of the last request, as one string."""
        return json.dumps(self.requests[-1]["messages"], ensure_ascii=False)

    @property
    def results(self):
        """The contents of the tool messages in the last request."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]

    def respond(self, path, headers, request):
        self.requests.append(request)
        self.paths.append(path)
        self.headers.append(headers)
        if path.endswith("/chat/completions") and (fault := history_fault(request["messages"])):
            return Raw({"error": {"message": fault}}, 400)
        reply = self.replies.pop(0) if self.replies else self.then
        if callable(reply):
            reply = reply(request)
        if reply is None:
            return Raw({"error": {"message": "the script has no more replies"}}, 400)
        return reply if isinstance(reply, Raw) else _completion(reply, request.get("stream"))
