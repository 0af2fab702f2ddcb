"""What a tool's parameters are for, read from its schema."""

import re
from dataclasses import dataclass, replace

from steadyhand.core.tool import Tool
from steadyhand.jsondata import JsonObject


@dataclass(slots=True, frozen=True)
class Parameter:
    name: str
    schema: JsonObject  # of an optional type, the part that is not null
    required: bool

    @property
    def description(self) -> str:
        return " ".join(str(self.schema.get("description", "")).split())

    @property
    def moment(self) -> str | None:
        """ "date", "time" or "date-time", also for a plain string that is described as one."""
        if (format_ := self.schema.get("format")) in ("date", "time", "date-time"):
            return str(format_)
        if self.schema.get("type") != "string":
            return None
        described = self.description.upper()
        has_date = bool(re.search(r"YYYY-MM-DD|\d{4}-\d\d-\d\d", described))
        has_time = bool(re.search(r"HH:MM|\b\d\d:\d\d\b(?! ?[AP]M)", described))
        return None if has_date == has_time else "date" if has_date else "time"

    def limited_to(self, choices: list[str]) -> "Parameter":
        schema: JsonObject = {"type": "string", "enum": choices}
        if self.schema.get("type") == "array":
            schema = {"items": schema, "minItems": 1, "maxItems": len(choices)}
        return replace(self, schema={**self.schema, **schema})

    @property
    def is_id(self) -> bool:
        return bool(re.search(r"(?:^|_)id$|[a-z]Id$", self.name))

    @property
    def is_reference(self) -> bool:
        """It may name an existing thing, as an id does."""
        return self.is_id or bool(
            re.search(r"(?:^|_)(?:code|number|no|ref|reference|key)$", self.name)
        )

    @property
    def is_address(self) -> bool:
        about = f"{self.name.replace('_', ' ')} {self.description}".lower()
        return not self.is_prose and bool(
            re.search(r"\b(?:address|e-?mail|recipient|url|link)", about)
        )

    @property
    def is_prose(self) -> bool:
        """Text that the model may word itself."""
        return bool(re.search("subject|title|body|text|message|content|note", self.name))

    @property
    def is_text(self) -> bool:
        return self.schema.get("type") == "string" and not {"enum", "format"} & self.schema.keys()


def parameters_of(tool: Tool) -> list[Parameter]:
    required = tool.parameters.get("required", ())
    return [
        Parameter(name, _not_null(schema) if isinstance(schema, dict) else {}, name in required)
        for name, schema in tool.parameters.get("properties", {}).items()
    ]


def _not_null(schema: JsonObject) -> JsonObject:
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) != 1 or not isinstance(options[0], dict):
        return schema
    return {**options[0], **{key: value for key, value in schema.items() if key != "anyOf"}}
