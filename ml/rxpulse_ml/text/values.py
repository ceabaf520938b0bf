"""Settings and options in words, for readers who are not programmers."""

from collections.abc import Mapping


def plain(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case Mapping() if value:
            return "; ".join(f"{name.replace('_', ' ')}: {_nested(inner)}" for name, inner in value.items())
        case list() | tuple() if value:
            return ", ".join(map(plain, value))
        case None | Mapping() | list() | tuple():
            return "none"
        case float():
            return f"{value:.10f}".rstrip("0").rstrip(".")
        case _:
            return str(value)


def _nested(value: object) -> str:
    return f"({plain(value)})" if isinstance(value, Mapping) and value else plain(value)
