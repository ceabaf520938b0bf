"""Webhooks and their delivery logs."""

from typing import Annotated

import typer

from rxpulse_cli.output import Json, answer, print_json, print_table
from rxpulse_cli.stores import catch_up, open_store

app = typer.Typer()
webhooks = typer.Typer(help="Tell other systems of alerts and ended jobs.")
app.add_typer(webhooks, name="webhooks")

WebhookId = Annotated[str, typer.Argument(metavar="ID")]


@webhooks.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_webhooks(as_json)


@webhooks.command("list")
def list_webhooks(as_json: Json = False) -> None:
    """Every webhook, without its secret."""
    from rxpulse_services.webhooks import registry

    found = registry.list_webhooks(open_store())
    if as_json:
        return print_json({"items": found})
    rows = [(one.id, one.url, ", ".join(one.events), one.outcome) for one in found]
    return print_table(("Id", "Address", "Events", "Latest event"), rows)


@webhooks.command()
def add(
    url: str,
    event: Annotated[
        list[str] | None,
        typer.Option(help="Only alert.raised, job.succeeded, job.failed or job.cancelled. May be repeated."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add a webhook, and show its secret once."""
    from rxpulse_services.webhooks.events import EVENT_TYPES
    from rxpulse_services.webhooks.registry import WebhookRequest, add_webhook

    added = add_webhook(open_store(), WebhookRequest(url=url, events=event or EVENT_TYPES))
    advice = f"This secret cannot be shown again. `rxpulse webhooks test {added.id}` sends a test."
    answer(added, f"{added.secret}\n{advice}", as_json)


@webhooks.command()
def test(webhook_id: WebhookId, as_json: Json = False) -> None:
    """Send a test event now. The exit code is 1 unless it arrives."""
    from rxpulse_services.webhooks.registry import send_test

    delivery = send_test(open_store(), webhook_id)
    answer(delivery, f"{delivery.state.capitalize()}. {delivery.outcome}", as_json)
    raise typer.Exit(int(delivery.state != "delivered"))


@webhooks.command()
def deliveries(
    webhook_id: WebhookId,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 100,
    as_json: Json = False,
) -> None:
    """A webhook's latest events, and what became of each."""
    from rxpulse_services.webhooks.registry import list_deliveries

    found = list_deliveries(open_store(), webhook_id, limit)
    if as_json:
        return print_json(found)
    return print_table(
        ("When (UTC)", "Event", "State", "Attempts", "Last attempt", "Next attempt"),
        [
            (
                f"{one.created_at:%Y-%m-%d %H:%M}",
                *(one.event.type, one.state, len(one.attempts), one.outcome),
                one.next_attempt_at and f"{one.next_attempt_at:%Y-%m-%d %H:%M}",
            )
            for one in found.items
        ],
    )


@webhooks.command()
def send(as_json: Json = False) -> None:
    """Send the events that are due, and list the webhooks. A running service does this by itself."""
    from rxpulse_services.webhooks.delivering import deliver_due

    store = open_store()
    catch_up(store)  # which raises the alerts that new reviews bring
    deliver_due(store)
    list_webhooks(as_json)


@webhooks.command()
def resume(webhook_id: WebhookId, as_json: Json = False) -> None:
    """Start a webhook that a restore has paused. The events that have waited are then sent."""
    from rxpulse_services.webhooks.registry import resume_webhook

    answer(resume_webhook(open_store(), webhook_id), f"Resumed {webhook_id}.", as_json)


@webhooks.command()
def remove(webhook_id: WebhookId, as_json: Json = False) -> None:
    """Remove a webhook with its log. Events that still wait are not sent."""
    from rxpulse_services.webhooks.registry import remove_webhook

    remove_webhook(open_store(), webhook_id)
    answer({"removed": webhook_id}, f"Removed {webhook_id}.", as_json)
