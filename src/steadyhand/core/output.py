"""Typed output: the answer is JSON, asked for in the instructions and validated here."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_core import ValidationError

from steadyhand.catalogue import Language, say
from steadyhand.core.vault import Vault
from steadyhand.jsondata import JsonObject, dumps, loads

CORRECTIONS = 3

_CANDIDATES = 20
_FAULTS = 10
_FENCE = re.compile(r"```[A-Za-z]*+\n?(.*?)```", re.DOTALL)
_BRACKET = re.compile(r"[\[{]")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


class InvalidOutput(Exception):
    """The message tells the model what to correct. It may quote a real value."""


@dataclass(slots=True, frozen=True)
class Output:
    schema: JsonObject
    validate: Callable[[bytes], Any]  # from JSON text

    def instructions(self, language: Language | None) -> str:
        return say("output.instructions", language, schema=dumps(self.schema).decode())

    def find(self, text: str, vault: Vault, language: Language) -> str:
        """The JSON in an answer that validates, still masked; raises InvalidOutput."""
        faults, candidates = {}, _candidates(text)
        if self.schema.get("type") == "string":  # the words themselves, without quotes
            candidates.append(dumps(text.strip()).decode())
        for candidate in candidates:
            try:
                self.value(candidate, vault, language)
            except InvalidOutput as fault:
                faults[candidate] = fault
            except ValueError:
                continue
            else:
                return candidate
        if faults:
            raise faults[max(faults, key=len)]
        raise InvalidOutput(say("output.no_json", language))

    def value(self, text: str, vault: Vault, language: Language) -> Any:
        """The object, with real values. Raises ValueError if `text` is no JSON."""
        data = loads(text)
        if invented := vault.invented(data):
            raise InvalidOutput(
                say("calls.invented_placeholder", language, placeholder=invented[0])
            )
        try:
            return self.validate(dumps(vault.reveal(data)))
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, e['loc'])) or '$'}: {e['msg']}"
                for e in error.errors()[:_FAULTS]
            )
            raise InvalidOutput("; ".join(faults)) from None
        except Exception as error:  # a validator of the user's crashed
            raise InvalidOutput(f"{type(error).__name__}: {error}") from None


def _candidates(text: str) -> list[str]:
    """The whole text, its fenced blocks from the last, then its outermost brackets by length."""
    fenced = [block.strip() for block in _FENCE.findall(text)][::-1]
    bracketed = sorted(_outermost(text), key=len)[::-1]
    # Only the longest that is JSON: a "[1]" beside a faulty answer must not pass for it.
    longest = next(filter(_is_json, bracketed[:_CANDIDATES]), "")
    return [text.strip(), *fenced[:_CANDIDATES], longest]


def _is_json(text: str) -> bool:
    try:
        loads(text)
    except ValueError:
        return False
    return True


def _outermost(text: str) -> Iterator[str]:
    at = 0
    while opening := _BRACKET.search(text, at):
        depth = 0
        for token in _TOKEN.finditer(text, opening.start()):
            depth += (token[0] in "[{") - (token[0] in "]}")
            if depth == 0:
                break
        if depth:
            return
        at = token.end()
        yield text[opening.start() : at]
