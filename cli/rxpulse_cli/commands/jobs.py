"""Jobs of the running service."""

import typer

from rxpulse_cli.output import Json, answer, print_json, print_table
from rxpulse_cli.stores import open_store

app = typer.Typer()


@app.command()
def jobs(cancel: str | None = typer.Option(None, metavar="ID"), as_json: Json = False) -> None:
    """List the service's latest jobs, or cancel one."""
    from rxpulse_services.jobs.queue import cancel_job, list_jobs

    if cancel:
        answer(cancel_job(open_store(), cancel), f"Cancelled {cancel}.", as_json)
    elif as_json:
        print_json(list_jobs(open_store()))
    else:
        print_table(
            ("Id", "Kind", "State", "Done", "Created (UTC)", "Step or error"),
            [
                (
                    j.id,
                    j.kind,
                    j.state,
                    f"{j.progress:.0%}",
                    f"{j.created_at:%Y-%m-%d %H:%M}",
                    j.error or j.step,
                )
                for j in list_jobs(open_store(), limit=20).items
            ],
        )
