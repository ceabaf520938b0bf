"""What the generated OpenAPI document cannot know by itself: keys, downloads and the shape of errors."""

from typing import Any

from rxpulse_api.downloads import DOWNLOADS
from rxpulse_api.policy import Policies
from rxpulse_api.problems import MEDIA_TYPE
from rxpulse_services.tables.writing import MEDIA_TYPES


def complete(document: dict[str, Any], policies: Policies) -> dict[str, Any]:
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            error = operation["responses"]["default"]
            error["content"] = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
            if twin := document["paths"].get(f"/v1{DOWNLOADS}{path.removeprefix('/v1')}", {}).get(method):
                _part_formats(operation, twin)
            if (scope := policies.of(method.upper(), path).scope) != "open":
                operation["security"] = [{"key": []}]
                operation["description"] = (
                    f"{operation.get('description', '')}\n\nKey scope: `{scope}`.".strip()
                )
    return document


def _part_formats(as_json: dict[str, Any], as_file: dict[str, Any]) -> None:
    """Each of the two is described with one kind of answer, though the first still takes `format`."""
    answer = as_json["responses"]["200"]
    answer["content"] = {"application/json": answer["content"]["application/json"]}
    as_json["parameters"] = [one for one in as_json["parameters"] if one["name"] != "format"]
    wanted = next(one for one in as_file["parameters"] if one["name"] == "format")
    wanted |= {"required": True, "schema": {"type": "string", "title": "Format", "enum": list(MEDIA_TYPES)}}
