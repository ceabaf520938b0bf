from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

import rxpulse_migrations
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.schedules import next_run
from rxpulse_services.core.settings import load_settings
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.tracking import list_tracked, queue_due_scrapes
from rxpulse_services.startup import open_store


@pytest.mark.parametrize("schedule", ["daily", "@daily", " Daily ", "0 0 * * *"])
def test_daily_is_the_next_midnight(schedule):
    due = next_run(schedule)
    assert (due.hour, due.minute) == (0, 0) and due - datetime.now(UTC) <= timedelta(days=1)


@pytest.mark.parametrize("schedule", ["0 3 * * * *", "0 3 * *", "0 0 3 * * * 2030", "@", "0 0 31 2 *"])
def test_anything_but_five_fields_is_refused(schedule):
    with pytest.raises(InvalidInputError, match="five fields"):
        next_run(schedule)


def test_a_stored_schedule_of_six_fields_goes_on_as_it_ran(database):
    with Store(load_settings()).write() as connection:
        rxpulse_migrations.upgrade(connection, "0003")
        connection.execute(
            text(
                "INSERT INTO tracked_drugs (drug, schedule, next_run_at, last_warnings) VALUES "
                "('a', '0 30 3 * * *', '2020-01-01 00:00:00.000000', '[]'), "
                "('b', '0 3 * * 1', '2020-01-01 00:00:00.000000', '[]')"
            )
        )
    queue_due_scrapes(store := open_store())
    assert [(t.schedule, t.next_run_at.minute) for t in list_tracked(store)] == [
        ("30 3 * * *", 30),
        ("0 3 * * 1", 0),
    ]
