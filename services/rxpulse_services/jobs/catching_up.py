"""What new reviews wait for: being read, indexed, and checked for alerts."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.text.language import expect_many_texts
from rxpulse_services.alerts.watch import check_watches, checks_due
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.needs import Need
from rxpulse_services.facts.packing import pack_blocks
from rxpulse_services.facts.snapshot import facts_on_demand
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.names.lookup import find_subject
from rxpulse_services.reviews.asking import blocks_under, count_unscored, reviews_under
from rxpulse_services.reviews.backlog import read_backlog
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.word_index import index_words, unindexed_blocks

_FEW_BLOCKS = 2
_MANY_TEXTS = 200  # among which one is likely to need the detector of languages


def is_behind(connection: Connection) -> bool:
    return read_backlog(connection).due or bool(unindexed_blocks(connection)) or checks_due(connection)


def work_off(store: Store, progress: Progress = silent) -> dict[str, Any]:
    from rxpulse_services.reviews.analysis import analyse_reviews  # loads the models' libraries

    done = analyse_reviews(store, progress) | {"alerts": check_watches(store)}
    index_words(store, progress)
    return done


def catch_up(store: Store, progress: Progress = silent) -> None:
    """In the foreground, where no service would: before a command or a Python call answers."""
    with store.read() as connection:
        behind = is_behind(connection)
    if behind and not is_ticking(store):
        work_off(store, progress)


def is_far_behind(connection: Connection) -> bool:
    """Whether so much waits to be read that a question should not wait for all of it."""
    backlog = read_backlog(connection)
    return backlog.due and len(backlog.blocks) > _FEW_BLOCKS


def reads_everything(store: Store, need: Need) -> bool:
    """Whether `prepare` would work off a long backlog."""
    with store.read() as connection:
        whole = need.depth == "everything" or not read_backlog(connection).answers_follow
        return whole and is_far_behind(connection) and not is_ticking(store)


def prepare(store: Store, need: Need, progress: Progress = silent) -> None:
    """Read what one question needs. Beside a running service, only its own subjects are read here."""
    with store.read() as connection:
        backlog, far_behind = read_backlog(connection), is_far_behind(connection)
        little = not far_behind and len(unindexed_blocks(connection)) <= _FEW_BLOCKS
    alone = not is_ticking(store)
    if little and alone:
        catch_up(store, progress)
    elif backlog.due:
        if count_unscored(store, _listings_of(store, need), backlog.model_id) > _MANY_TEXTS:
            expect_many_texts()
        from rxpulse_services.reviews.analysis import analyse_first, analyse_reviews

        if reads_everything(store, need) or (alone and not far_behind):
            analyse_reviews(store, progress)  # the word index is left to the first search
            check_watches(store)
        elif backlog.answers_follow:
            ids = _reviews_of(store, need, progress)
            analyse_first(store, ids, progress, with_findings=need.depth != "scores")


def blocks_for(store: Store, need: Need | None, progress: Progress = silent) -> Sequence[int] | None:
    """The blocks that its answer comes from, packed; None for all."""
    numbers = None
    if need and need.alone:
        numbers = blocks_under(store, _listings_of(store, need))
    with store.read() as connection:
        model_id = aggregate_model(connection).id
    pack_blocks(store, model_id, only=numbers, progress=progress)
    return numbers


def _listings_of(store: Store, need: Need) -> set[int]:
    with store.read() as connection:
        return {id_ for name in need.subjects for id_ in find_subject(connection, name).listings}


def _reviews_of(store: Store, need: Need, progress: Progress) -> Iterator[int]:
    yield from reviews_under(store, _listings_of(store, need))
    if need.conditions:
        from rxpulse_services.drugs.rank import select_condition

        first, *others = need.conditions
        with facts_on_demand(store, blocks_for(store, None, progress)):
            ids = select_condition(store, first, Filters(condition=others)).ids.tolist()
        yield from ids
