"""Feed exporters for formats that have no nested values."""

import json
from typing import Any

from scrapy.exporters import CsvItemExporter


class CsvExporter(CsvItemExporter):
    """Writes lists of records as JSON, not as Python's reprs, and keeps text from becoming a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, dict) or (isinstance(value, list) and any(isinstance(each, dict) for each in value)):
            return json.dumps(value, ensure_ascii=False)
        value = super().serialize_field(field, name, value)
        return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "@")) else value
