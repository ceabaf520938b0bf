"""A store's webhooks."""

from collections.abc import Sequence

from rxpulse.keywords import checked
from rxpulse.table import Table
from rxpulse_services.core.paging import EVERY_ROW, Page
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.catching_up import catch_up
from rxpulse_services.tables.writing import Table as Rows
from rxpulse_services.webhooks import registry
from rxpulse_services.webhooks.delivering import deliver_due
from rxpulse_services.webhooks.events import EVENT_TYPES, EventType
from rxpulse_services.webhooks.log import Delivery


class Webhooks:
    _store: Store

    def webhooks(self) -> Table[Page[registry.Webhook]]:
        """Every webhook, without its secret."""
        found = registry.list_webhooks(self._store)
        rows = [(one.id, one.url, "; ".join(one.events), one.outcome) for one in found]
        return Table(
            Rows(dict.fromkeys(("id", "url", "events", "last_outcome"), str), rows), Page(items=found)
        )

    def add_webhook(self, url: str, events: Sequence[EventType] = EVENT_TYPES) -> registry.AddedWebhook:
        """Have events posted to `url`. Keep the answer's `secret`: it cannot be read again."""
        request = checked(registry.WebhookRequest, {"url": url, "events": events})
        return registry.add_webhook(self._store, request)

    def test_webhook(self, webhook_id: str) -> Delivery:
        """Send a test event now. The answer's `state` and `outcome` say whether it arrived."""
        return registry.send_test(self._store, webhook_id)

    def resume_webhook(self, webhook_id: str) -> None:
        """Start one that a restore has paused. The events that have waited are then sent."""
        registry.resume_webhook(self._store, webhook_id)

    def remove_webhook(self, webhook_id: str) -> None:
        """With its log. Events that still wait are not sent."""
        registry.remove_webhook(self._store, webhook_id)

    def deliveries(self, webhook_id: str) -> Table[Page[Delivery]]:
        """A webhook's events of the last 30 days, newest first, and what became of each."""
        page = registry.list_deliveries(self._store, webhook_id, EVERY_ROW)
        rows = [
            (one.id, one.created_at.isoformat(), one.event.type, one.state, len(one.attempts), one.outcome)
            for one in page.items
        ]
        columns = {"id": str, "created_at": str, "event": str, "state": str, "attempts": int, "outcome": str}
        return Table(Rows(columns, rows), page)

    def send_webhooks(self) -> None:
        """Send the events that are due. A running service does this by itself."""
        catch_up(self._store)  # which raises the alerts that new reviews bring
        deliver_due(self._store)
