"""What the generated OpenAPI document cannot know by itself: keys and the shape of errors."""

from typing import Any

from rxpulse_api.access import OPEN_PATHS, needs_admin
from rxpulse_api.problems import MEDIA_TYPE


def complete(document: dict[str, Any]) -> dict[str, Any]:
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            error = operation["responses"]["default"]
            error["content"] = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
            if path not in OPEN_PATHS:
                operation["security"] = [{"key": []}]
                scope = "admin" if needs_admin(method.upper(), path) else "read"
                operation["description"] = (
                    f"{operation.get('description', '')}\n\nKey scope: `{scope}`.".strip()
                )
    return document
