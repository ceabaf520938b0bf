"""API keys, and the secrets of a Compose deployment."""

import os
import secrets
from pathlib import Path
from typing import Annotated, Literal

import typer

from rxpulse_cli.output import Json, answer, print_json, print_table
from rxpulse_cli.stores import open_store
from rxpulse_ml.errors import InvalidInputError

app = typer.Typer()
keys = typer.Typer(help="List, create and revoke API keys.")
app.add_typer(keys, name="keys")


@keys.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_keys(as_json)


@keys.command("list")
def list_keys(as_json: Json = False) -> None:
    """Every key, without its secret."""
    from rxpulse_services.keys import keys_by_hash

    found = list(keys_by_hash(open_store()).values())
    if as_json:
        return print_json({"items": found})
    rows = [
        (
            k.id,
            k.name,
            k.scope,
            ", ".join(k.sources),
            k.created_at.date(),
            k.revoked_at and k.revoked_at.date(),
        )
        for k in found
    ]
    return print_table(("Id", "Name", "Scope", "Sources", "Created", "Revoked"), rows)


@keys.command()
def create(
    name: str,
    scope: Annotated[
        Literal["read", "push", "admin"],
        typer.Option(help="A push key may read, and push and erase its own sources' reviews."),
    ] = "read",
    source: Annotated[
        list[str] | None, typer.Option(help="A push key's source; by default NAME. May be repeated.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a key and show it once. From then on every call needs a key."""
    from rxpulse_services.keys import create_key

    key, secret = create_key(open_store(), name, scope, source or ())
    writes = "".join(f"\nIt may push to /v1/sources/{own}/reviews." for own in key.sources)
    text = f"{secret}\nThis {scope} key (id {key.id}) cannot be shown again.{writes}"
    answer({**key.model_dump(), "key": secret}, text, as_json)


@keys.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """End a key's access at once."""
    from rxpulse_services.keys import revoke_key

    revoke_key(open_store(), key_id)
    answer({"revoked": key_id}, f"Revoked {key_id}.", as_json)


@app.command("secrets")
def compose_secrets(
    output: Annotated[Path, typer.Option("--output", "-o")] = Path(".env"), as_json: Json = False
) -> None:
    """Write the passwords that docker-compose.yml needs, and show the first admin key."""
    from rxpulse_services.keys import hash_secret, new_secret

    if output.exists():
        raise InvalidInputError(
            f"{output} exists. Replacing its passwords would lock you out of the database."
        )
    key = new_secret()
    values = {
        "POSTGRES_PASSWORD": secrets.token_hex(24),
        "REDIS_PASSWORD": secrets.token_hex(24),
        "RXPULSE_FIRST_KEY_HASH": hash_secret(key),
    }
    with open(output, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.writelines(f"{name}={value}\n" for name, value in values.items())
    answer(
        {"file": output, "key": key}, f"{key}\nThis admin key cannot be shown again. Wrote {output}.", as_json
    )
