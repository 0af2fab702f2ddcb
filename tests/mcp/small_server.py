"""An MCP server written without the SDK, so that it starts quickly and can misbehave.

Usage: small_server.py [fragile | PORT]. Writes go to ledger.txt in the working folder.
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

READ = {"annotations": {"readOnlyHint": True}}
TEXT = {"properties": {"text": {"type": "string"}, "tag": {"type": "string", "default": None}}}
OLD = {
    "$schema": "http://json-schema.org/draft-04/schema#",
    "properties": {
        "size": {"type": "number", "minimum": 0, "exclusiveMinimum": True, "required": True},
        "pair": {"type": "array", "items": [{"type": "string"}, {"type": "integer"}]},
    },
}
ANY = {"properties": {"result": {"type": "object"}}}
TOOLS = [
    {"name": name, "description": name, "inputSchema": {"type": "object", **schema}, **more}
    for name, schema, more in [
        ("inspect", {}, READ),
        ("give", ANY, READ),
        ("crash", {}, READ),
        ("note", TEXT, {"annotations": {"idempotentHint": True}}),
        ("old.style/tool", OLD, READ),
        ("查询", {}, READ),
        ("remote_ref", {"properties": {"a": {"$ref": "other.json"}}}, READ),
    ]
]


def run(name, arguments):
    if name == "give":
        return arguments["result"]
    if name == "note":
        with Path("ledger.txt").open("a") as ledger:
            print(json.dumps(arguments), file=ledger)
    if name == "crash" or arguments.get("text") == "die":
        os._exit(1)
    data = {"pid": os.getpid(), "env": sorted(os.environ), "name": name}
    return {"content": [], "structuredContent": data}


def answer(message):
    params, reply = message.get("params") or {}, {"jsonrpc": "2.0", "id": message["id"]}
    match message["method"]:
        case "initialize":
            about = {"serverInfo": {"name": "small", "version": "1"}, "capabilities": {"tools": {}}}
            return {**reply, "result": {"protocolVersion": "2025-06-18", **about}}
        case "tools/list":
            at = int(params.get("cursor") or 0)
            more = {"nextCursor": str(at + 2)} if at + 2 < len(TOOLS) else {}
            return {**reply, "result": {"tools": TOOLS[at : at + 2], **more}}
        case "tools/call":
            return {**reply, "result": run(params["name"], params.get("arguments") or {})}
    if "fragile" in sys.argv:
        sys.exit(1)
    return {**reply, "error": {"code": -32601, "message": "Method not found"}}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        session, status, body = str(os.getpid()), 202, b""
        if self.headers["Authorization"] != "Bearer open-sesame":
            status = 401
        elif self.headers.get("Mcp-Session-Id", session) != session:
            status = 404
        elif "id" in message:
            status, body = 200, json.dumps(answer(message)).encode()
        self.send_response(status)
        if message["method"] == "initialize":
            self.send_header("Mcp-Session-Id", session)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if sys.argv[-1].isdecimal():
    http = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[-1])), Handler)
    print(http.server_port, flush=True)
    http.serve_forever()
print("A banner that is not JSON.", flush=True)
for line in sys.stdin:
    if "id" in (message := json.loads(line)):
        print(json.dumps(answer(message)), flush=True)
