"""Separating a reply's text, while it arrives, into words, reasoning and calls.

Every decision depends only on the text, never on where the network split it.
"""

import re
from collections.abc import Sequence

from steadyhand.core.messages import TextSink
from steadyhand.core.tool import Tool
from steadyhand.models.arguments import skip
from steadyhand.models.draft import RawCall
from steadyhand.models.markup import BARE_CALL, FENCE, OPENERS, SPACE, Markup, read_markup
from steadyhand.models.quoting import SENTENCE_ENDS, verdicts

_THINK, _END_THINK = "<think>", "</think>"
_THOUGHTS = {  # all but the first count only where they open the reply
    _THINK: _END_THINK,
    **{f"<{tag}>": f"</{tag}>" for tag in ("thinking", "thought", "mm:think", "seed:think")},
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
}
_STOPS = ("<|im_end|>", "<|eot_id|>", "<|endoftext|>", "<｜end▁of▁sentence｜>", "<end_of_turn>")
_BARE = '{"name"'
_MARKERS = (*_THOUGHTS, _END_THINK, *_STOPS, _BARE, *OPENERS)
_TOKEN = re.compile("|".join((r"\n|`{1,16}|~{1,16}", *map(re.escape, _MARKERS))))
_SPECIAL = re.compile(r"[\n`~<\[{]")
_BEGINNINGS = {marker[:end] for marker in _MARKERS for end in range(1, len(marker))}
_LONGEST_MARKER = max(map(len, _MARKERS))
_LOOKAHEAD = 48  # enough to tell a call without markers from other text that opens with a bracket


class TextFilter:
    """Writes to the sink what a person should see, as soon as that is certain."""

    def __init__(self, sink: TextSink | None, tools: Sequence[Tool]) -> None:
        self.thought = ""  # the <think> block as it came, which some providers want back
        self._sink, self._tools = sink, tools
        self._shown: list[str] = []
        self._ready: list[str | Markup] = []  # markup, and text after it, waits for the end
        self._pending = ""  # may be the beginning of a marker
        self._held: list[str] | None = None  # everything from the first possible call on
        self._thinking: list[str] | None = None
        self._opening = _THINK  # of the reasoning being read
        self._fresh = True  # at the start, or just after reasoning: space is dropped
        self._may_be_thought = True  # some templates open <think> themselves, in the prompt
        self._code, self._fenced = "", False  # the open run of backticks; whether it spans lines
        self._mentioned = False  # quoted markup is open, so its inner lines are quoted too
        self._line, self._recent = "", ""  # how this line begins; the last words

    def take(self, pieces: list[str]) -> None:
        """Consume `pieces`, with at most one write."""
        text = "".join(pieces)
        pieces.clear()
        if self._held is not None:
            self._held.append(text)
        elif text:
            self._scan(self._pending + text, last=False)
            self._flush()

    def withdraw(self) -> None:
        if self._shown and self._sink is not None:
            self._sink.reset()
        self._shown.clear()

    def finish(self) -> tuple[str, list[RawCall]]:
        """The whole text for a person, and the calls that were written in it."""
        calls = []
        if rest := self._pending if self._held is None else "".join(self._held):
            self._scan(rest, last=True)
            calls = self._take_calls()
            self._flush()
        return "".join(self._shown), calls

    def _take_calls(self) -> list[RawCall]:
        """Markup that is not merely quoted leaves the text."""
        ready, calls = self._ready, []
        blocks = {at: part for at, part in enumerate(ready) if isinstance(part, Markup)}
        after = "".join(part for part in ready[max(blocks, default=0) :] if isinstance(part, str))
        judged = verdicts(list(blocks.values()), after)
        for (at, block), verdict in zip(blocks.items(), judged, strict=True):
            if verdict != "quoted":
                ready[at] = block.words or ""
                for call in block.calls:
                    call.in_doubt |= verdict == "unsure"
                calls += block.calls
        return calls

    def _flush(self) -> None:
        text = "".join([part if isinstance(part, str) else part.source for part in self._ready])
        if text and (self._shown or not text.isspace()):
            self._ready.clear()
            self._shown.append(text)
            if self._sink is not None:
                self._sink.write(text)

    def _scan(self, text: str, last: bool) -> None:
        self._pending, at = "", 0
        if not self._fresh and self._thinking is None and not _SPECIAL.search(text):
            return self._emit(text)
        while at < len(text):
            if self._thinking is not None:
                at = self._think(self._thinking, text, at)
            elif self._fresh:
                at = self._start(text, at, last)
            elif token := _TOKEN.search(text, at):
                self._emit(text[at : token.start()])
                if token.end() == len(text) and token[0][0] in "`~" and not last:
                    self._pending = token[0]  # the run may go on
                    break
                at = self._token(token[0], text, token.start(), last)
            else:
                end = len(text) if last else _unfinished_marker(text, at)
                self._emit(text[at:end])
                self._pending, at = text[end:], len(text)
        return None

    def _think(self, thinking: list[str], text: str, at: int) -> int:
        closing = _THOUGHTS[self._opening]
        end = text.find(closing, at)
        if end < 0:
            end = max(at, len(text) - len(closing))
            thinking.append(text[at:end])
            self._pending = text[end:]
            return len(text)
        self.thought += "".join((self._opening, *thinking, text[at:end], closing))
        self._thinking, self._fresh = None, True
        return end + len(closing)

    def _start(self, text: str, at: int, last: bool) -> int:
        start = skip(SPACE, text, at)
        indent = text[at:start].rpartition("\n")[2][-16:]
        head = text[start : start + _LOOKAHEAD]
        bracket = bool(self._tools) and head.startswith(("{", "[", "`"))
        undecided = head in _BEGINNINGS or (bracket and len(head) < _LOOKAHEAD)
        if not head or (undecided and not last):
            self._pending = indent + head
            return len(text)
        self._fresh = False
        if head.startswith("{"):
            self._may_be_thought = False  # a JSON answer may hold any text
        if len(indent) >= 4:  # indented code
            self._emit(indent)
        elif opening := next(filter(head.startswith, _THOUGHTS), None):
            self._opening, self._thinking, self._may_be_thought = opening, [], False
            return start + len(opening)
        elif bracket and BARE_CALL.match(head, skip(FENCE, head, 0)):
            self._fresh = not last  # what is held is read again from here
            return self._markup(text, start, "", last)
        return start

    def _token(self, token: str, text: str, at: int, last: bool) -> int:
        """Act on a line end, a run of backticks or a marker. Returns where to go on."""
        line_is_blank = not self._line.strip()
        if token == "\n":
            self._mentioned &= not line_is_blank and not self._recent.endswith(SENTENCE_ENDS)
            self._fenced = len(self._code) >= 3
            self._code = self._code if self._fenced else ""
        elif token[0] in "`~":
            if not self._code:
                if token[0] == "`" or (line_is_blank and len(token) >= 3):
                    self._code = token
            elif token.startswith(self._code) and (line_is_blank or not self._fenced):
                self._code, self._fenced, self._mentioned = "", False, False
        elif token == _THINK:
            self._may_be_thought = False
            if line_is_blank and self._is_meant(token):
                self._opening, self._thinking = token, []
                return at + len(token)
        elif token == _END_THINK:
            if self._may_be_thought and self._is_meant(token):
                before = [p if isinstance(p, str) else p.source for p in self._shown + self._ready]
                self.withdraw()
                self._ready.clear()
                self._may_be_thought, self._line, self._recent = False, "", ""
                return self._think(before, text, at)
        elif token in _STOPS:  # a server with the wrong template passes them on
            if not self._code and not self._recent.endswith(" "):
                if not last:
                    return self._markup(text, at, token, last)
                if skip(SPACE, text, at + len(token)) == len(text):
                    return len(text)
        elif token == _BARE:
            if self._tools and line_is_blank and self._is_meant(token):
                return self._markup(text, at, token, last)
        elif token in _THOUGHTS:
            pass
        elif self._tools and not self._is_quoted():
            return self._markup(text, at, token, last)
        else:
            self._mentioned = True
        self._emit(token)
        if token == "\n":
            self._line = ""
        return at + len(token)

    def _is_quoted(self) -> bool:
        indented = not self._line.strip() and len(self._line.expandtabs(4)) >= 4
        return bool(self._code or self._mentioned or indented or self._line.lstrip()[:1] == ">")

    def _is_meant(self, marker: str) -> bool:
        """Whether a marker stands where a model would use it, rather than talk about it."""
        if self._is_quoted():
            return False
        if not self._line.strip():
            return True
        # A special token may follow the last word directly; a tag there is part of a sentence.
        is_token = marker.startswith(("<|", "<｜", "[TOOL"))
        glued = is_token and (self._recent[-1].isalnum() or self._recent[-1] in ":：")
        return glued or self._recent.rstrip().endswith(SENTENCE_ENDS)

    def _markup(self, text: str, at: int, marker: str, last: bool) -> int:
        if not last:
            self._held = [text[at:]]
            return len(text)
        markup, is_meant = read_markup(text, at, self._tools), self._is_meant(marker)
        if not markup.calls and markup.words is None:
            self._mentioned = not is_meant
            self._emit(markup.source or marker)
            return at + len(markup.source or marker)
        end = at + len(markup.source)
        markup.inline = not is_meant or marker == _BARE
        markup.before, markup.after = self._recent, text[end : end + 20]
        self._ready.append(markup)
        self._line = self._recent = ""
        return end

    def _emit(self, text: str) -> None:
        self._ready.append(text)
        self._recent = (self._recent + text)[-200:]
        if len(self._line) < 40:
            self._line = (self._line + text)[:40]


def _unfinished_marker(text: str, at: int) -> int:
    """Where the text ends in what more text could turn into a marker; else its length."""
    window = max(at, len(text) - _LONGEST_MARKER)
    start = max(text.rfind("<", window), text.rfind("[", window), text.rfind("{", window))
    return start if start >= 0 and text[start:] in _BEGINNINGS else len(text)
