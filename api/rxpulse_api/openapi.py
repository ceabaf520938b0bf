"""What the generated OpenAPI document cannot know by itself: keys and the shape of errors."""

from typing import Any

from rxpulse_api.policy import Policies
from rxpulse_api.problems import MEDIA_TYPE


def complete(document: dict[str, Any], policies: Policies) -> dict[str, Any]:
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            error = operation["responses"]["default"]
            error["content"] = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
            if (scope := policies.of(method.upper(), path).scope) != "open":
                operation["security"] = [{"key": []}]
                operation["description"] = (
                    f"{operation.get('description', '')}\n\nKey scope: `{scope}`.".strip()
                )
    return document
