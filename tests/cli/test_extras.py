"""The command as a base install has it."""

import subprocess
import sys

import pytest

EXTRAS = "psutil xllamacpp huggingface_hub tqdm icalendar rich prompt_toolkit fastapi uvicorn mcp"


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("todos list --demo", "Renew passport"),
        ("ask --demo Hi", "steadyhand[local]"),
        ("serve", "steadyhand[app]"),
        ("mcp", "steadyhand[mcp]"),
    ],
)
def test_it_works_or_names_the_missing_extra(command, told):
    hide = f"import sys; sys.modules.update(dict.fromkeys({EXTRAS.split()}))"
    program = f"{hide}; from steadyhand.cli import main; main()"
    arguments = [sys.executable, "-c", program, *command.split()]
    done = subprocess.run(arguments, capture_output=True, text=True, input="", timeout=60)
    assert told in done.stdout + done.stderr and "Traceback" not in done.stderr
