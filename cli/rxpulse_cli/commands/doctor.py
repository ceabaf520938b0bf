"""Checking an installation."""

from typing import Annotated

import typer

from rxpulse_cli.output import Json, print_json, print_table

app = typer.Typer()


@app.command()
def doctor(
    webmd: Annotated[
        str | None, typer.Option(metavar="NAME_OR_URL", help="Also read this drug's page.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check the database, broker, workers and models, and say what is broken."""
    from rxpulse_services.core.settings import load_settings
    from rxpulse_services.operations.doctor import diagnose

    findings = diagnose(load_settings(), webmd)
    healthy = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": healthy, "items": findings})
    else:
        print_table(
            ("Check", "", "Finding"), [(f.check, "ok" if f.ok else "FAILED", f.detail) for f in findings]
        )
    raise typer.Exit(0 if healthy else 1)
