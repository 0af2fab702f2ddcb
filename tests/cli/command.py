"""Running the real command, piped or in a real terminal."""

import json
import shlex
import subprocess
import sys
import time

COMMAND = [sys.executable, "-m", "steadyhand"]


def steadyhand(*arguments, status=0, **options):
    options.setdefault("input", "")
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def as_json(*arguments, **options):
    return json.loads(steadyhand(*arguments, "--json", **options).stdout)


def on(server):
    return ["--model", "test-model", "--base-url", server.url]


def titles(*options):
    return [todo["title"] for todo in as_json("todos", "list", *options)]


class Tmux:
    """A tmux server of our own, running one command."""

    def __init__(self, folder, *arguments):
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(folder / "tmux")]
        command = f"{shlex.join([*COMMAND, *arguments])}; echo exit status $?; sleep 600"
        self._run("new-session", "-d", "-x", "140", "-y", "60", command)

    def _run(self, *arguments):
        return subprocess.check_output([*self._tmux, *arguments], encoding="utf-8")

    def press(self, *keys):
        self._run("send-keys", *keys)

    def type(self, line):
        self.press("-l", line)
        self.press("Enter")

    def wait_for(self, text, times=1, seconds=30):
        deadline = time.monotonic() + seconds
        while (screen := self._run("capture-pane", "-p", "-J")).count(text) < times:
            assert time.monotonic() < deadline, f"no {text!r} in:\n{screen}"
            time.sleep(0.05)
        return screen

    def wait_for_prompt(self, number, seconds=30):
        return self.wait_for("\n>", number, seconds)

    def close(self):
        self._run("kill-server")
