"""What the generated OpenAPI document cannot know by itself: keys, downloads and the shape of errors."""

from typing import Any

from rxpulse_api.downloads import DOWNLOADS
from rxpulse_api.policy import Policies
from rxpulse_api.problems import MEDIA_TYPE
from rxpulse_services.tables.writing import MEDIA_TYPES

_JSON = "application/json"


def complete(document: dict[str, Any], policies: Policies) -> dict[str, Any]:
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for name, schema in document["components"]["schemas"].items():
        # Two models of one name are keyed by their modules, but a generated client goes by titles.
        if "__" in name:
            schema["title"] = name.split("__")[-2].title().replace("_", "") + schema["title"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            error = operation["responses"]["default"]
            error["content"] = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
            if twin := document["paths"].get(f"/v1{DOWNLOADS}{path.removeprefix('/v1')}", {}).get(method):
                _part_formats(operation, twin)
            else:
                _offer_bytes(operation["responses"].get("200", {}))
            if (scope := policies.of(method.upper(), path).scope) != "open":
                operation["security"] = [{"key": []}]
                operation["description"] = (
                    f"{operation.get('description', '')}\n\nKey scope: `{scope}`.".strip()
                )
    return document


def _part_formats(as_json: dict[str, Any], as_file: dict[str, Any]) -> None:
    """The first is described as giving only JSON, though it still takes `format`."""
    for wanted in (one for one in as_file["parameters"] if one["name"] == "format"):
        wanted |= {"required": True, "schema": {"type": "string", "title": "Format", "enum": [*MEDIA_TYPES]}}
        as_json["parameters"] = [one for one in as_json["parameters"] if one["name"] != "format"]
        answer = as_json["responses"]["200"]
        answer["content"] = {_JSON: answer["content"][_JSON]}


def _offer_bytes(answer: dict[str, Any]) -> None:
    """A generated client reads each answer as the first kind that it knows, and drops a call with none."""
    if any(kind.startswith("application/") and kind != _JSON for kind in answer.get("content", ())):
        binary = {"schema": {"type": "string", "format": "binary"}}
        answer["content"] = {"application/octet-stream": binary} | answer["content"]
