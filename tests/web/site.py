"""A real `steadyhand serve` process."""

import json
import re
import subprocess

import httpx

from tests.cli.command import COMMAND, on


class Site:
    """`tokens` has the owner's under None, and each guest's under their name."""

    def __init__(self, server, errors, guests=(), options=()):
        users = [word for name in guests for word in ("--user", name)]
        self._command = [*COMMAND, "serve", *on(server), *users, *options]
        self._users, self._port, self._errors = [None, *guests], "0", errors
        self._clients = {}
        self.start()

    def start(self):
        with self._errors.open("a") as errors:
            self.process = subprocess.Popen(
                [*self._command, "--port", self._port],
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
            )
        self.tokens = {}
        for user in self._users:
            link = re.search(r"(http://.*:(\d+))/#token=(\S+)", self.process.stdout.readline())
            assert link, self.errors
            self.url, self._port, self.tokens[user] = link.groups()
        self.token = self.tokens[None]

    def stop(self):
        for client in self._clients.values():
            client.close()
        self._clients = {}
        self.process.kill()
        self.process.communicate()

    def restart(self):
        """As after a crash, on the same port."""
        self.stop()
        self.start()

    @property
    def errors(self):
        return self._errors.read_text(encoding="utf-8")

    def client(self, user=None):
        if user not in self._clients:
            headers = {"Authorization": f"Bearer {self.tokens[user]}"}
            self._clients[user] = httpx.Client(
                base_url=self.url, headers=headers, timeout=60, trust_env=False
            )
        return self._clients[user]


def events_of(lines):
    """Server-sent events, each as (id, data)."""
    event_id = None
    for line in lines:
        if line.startswith("id: "):
            event_id = line[4:]
        elif line.startswith("data: "):
            yield event_id, json.loads(line[6:])
