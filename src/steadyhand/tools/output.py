"""From a type to the schema and the validator of a typed answer."""

import sys
from typing import Any

from pydantic import TypeAdapter

from steadyhand.core.output import Output
from steadyhand.errors import DefinitionError
from steadyhand.jsondata import dumps, loads
from steadyhand.tools.hinted import _adopt_typed_dicts, _SchemaWriter


def output_of(kind: Any) -> Output:
    try:
        if sys.version_info < (3, 12):
            _adopt_typed_dicts([kind], {}, set())
        adapter: TypeAdapter[Any] = TypeAdapter(kind)
        schema = loads(dumps(adapter.json_schema(schema_generator=_SchemaWriter)))
    except Exception as error:
        why = str(error).partition("\n")[0].partition(". Set `arbitrary")[0]
        raise DefinitionError("output.not_a_type", kind=f"{kind!r:.80}", why=why) from None
    return Output(schema, adapter.validate_json)
