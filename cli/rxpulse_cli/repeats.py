"""Refusing an option that is given twice, of which the parser would keep only the last."""

from collections import Counter
from typing import Any

import typer
from typer.core import TyperGroup


class SingleOptions(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        resolved = super().resolve_command(ctx, args)
        _, command, words = resolved
        while command:
            _, words, given = command.make_parser(typer.Context(command, resilient_parsing=True)).parse_args(
                [*words]
            )
            for option, times in Counter(given).items():
                if times > 1 and not option.multiple:
                    flags = "/".join([*option.opts[:1], *option.secondary_opts])
                    ctx.fail(f"{flags} takes one value, but was given {times} times.")
            command = (
                command.commands.get(words.pop(0)) if isinstance(command, TyperGroup) and words else None
            )
        return resolved
