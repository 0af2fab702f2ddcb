"""A tool's description, and its parameters', from a Google, NumPy or Sphinx docstring."""

import inspect
import re
from collections.abc import Collection

from docstring_parser import DocstringStyle, ParseError, parse

_SPELLINGS = {
    "Parameters": "args|arguments|parameters|params|keyword args|keyword arguments"
    "|参数|参数说明|参数列表|输入参数|入参|參數",
    "Returns": "returns|return|返回|返回值|返回结果|输出|出参|回傳",
    "Raises": "raises|异常|抛出|抛出异常",
    "Examples": "examples|example|示例|例子",
}
_HEADINGS = {word: heading for heading, words in _SPELLINGS.items() for word in words.split("|")}
_ENTRY = re.compile(r"(?:[-*] +)?`?(\w+)`? *(?:[(（][^:：]*[)）] *)?(?:[:：]|- )(.*)")
_FIELD = re.compile(r"[:：]((?:param|arg|key|type|return|rtype|raise)[^:：]*)[:：](.*)")


def read_docstring(docstring: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """The prose, and the description of each parameter that has one."""
    text = inspect.cleandoc(docstring)
    standard, style = _standardize(text.splitlines(), names)
    if style is None:
        return text, {}
    try:
        parsed = parse("\n" + standard, style)
    except ParseError:  # the model can still read it whole
        return text, {}
    notes = [m.description for m in parsed.meta if m.args[0] in ("notes", "warnings")]
    prose = "\n\n".join(part.strip() for part in (parsed.description, *notes) if part)
    return prose, {p.arg_name: p.description.strip() for p in parsed.params if p.description}


def _standardize(lines: list[str], names: Collection[str]) -> tuple[str, DocstringStyle | None]:
    """Respell headings and the start of entries as the parser knows them, and find the style."""
    stripped = [line.strip() for line in lines]
    if any(map(_is_underline, stripped)):
        for index, line in enumerate(lines):
            heading = _HEADINGS.get(stripped[index - 1].rstrip(":：").lower())
            if index and heading and _is_underline(stripped[index]):
                lines[index - 1 : index + 1] = heading, "-" * len(heading)
            elif (entry := _ENTRY.fullmatch(line)) and entry[1] in names:
                lines[index] = f"{entry[1]} : {entry[2].strip()}"
        return "\n".join(lines), DocstringStyle.NUMPYDOC
    fields = [_FIELD.fullmatch(line) for line in stripped]
    if any(fields):
        respelled = (f":{f[1]}:{f[2]}" if f else x for f, x in zip(fields, lines, strict=True))
        return "\n".join(respelled), DocstringStyle.REST
    return _google(lines, names)


def _google(lines: list[str], names: Collection[str]) -> tuple[str, DocstringStyle | None]:
    """All prose, also what follows a section, and then one well-indented list of parameters."""
    prose: list[str] = []
    entries: list[str] = []
    section, section_indent, entry_indent, after_blank = None, 0, None, False
    style = None
    for line in lines:
        text, indent = line.strip(), len(line) - len(line.lstrip())
        title, *rest = re.split("[:：]", text, maxsplit=1)
        heading = _HEADINGS.get(title.strip().lower()) if rest and title not in names else None
        # "Returns: a list" in a summary is prose; after the parameters it is a section.
        if (
            heading
            and (not rest[0] or section or heading == "Parameters")
            and (section is None or indent <= section_indent)
        ):
            section, section_indent, entry_indent = heading, indent, None
            style, text = DocstringStyle.GOOGLE, rest[0].strip()
            entry = _ENTRY.fullmatch(text)
            if text and heading == "Parameters" and not (entry and entry[1] in names):
                section = None
        elif text and indent <= section_indent:
            entry = _ENTRY.fullmatch(text)
            unindented = not after_blank and entry_indent in (None, indent)
            if not (unindented or (entry and entry[1] in names)):
                section = None
        after_blank = not line.strip()
        if section is None:
            prose.append(line)
        elif section == "Parameters" and text:
            entry = _ENTRY.fullmatch(text)
            if entry and (entry_indent is None or indent <= entry_indent):
                entries.append(f"    {entry[1]}: {entry[2].strip()}")
                entry_indent = indent if text == line.strip() else None
            elif entries:
                entries.append(f"        {text}")
    return "\n".join([*prose, "", "Args:", *entries] if entries else prose), style


def _is_underline(line: str) -> bool:
    return len(line) > 1 and not line.strip("-")
