"""Tools for `steadyhand mcp --tools`. They print, as tools do."""

import os
from pathlib import Path

from steadyhand import Image, tool

print("loading", end="")
os.write(1, b"loading")


@tool(effect="read")
def find_contact(name: str) -> dict:
    """Look up a person."""
    print("looking", end="", flush=True)
    os.write(1, b"looking")
    return {"email": f"{name}@example.com"}


@tool(effect="read")
def list_numbers() -> list[int]:
    """List many numbers."""
    return list(range(5000))


@tool(effect="read")
def draw_map() -> Image:
    """Draw a map."""
    return Image(b"GIF89a")


@tool(requires=find_contact, preview=lambda name: f"Invite {name}")
def invite(name: str, email: str) -> str:
    """Send an invitation."""
    with (Path(os.environ["STEADYHAND_HOME"]) / "sent.txt").open("a") as sent:
        print(email, file=sent)
    return f"Sent to {email}."
