"""Waking Celery workers. A lost message only delays a job until the next tick."""

import logging
from functools import cache
from typing import Any

from rxpulse_services.core.settings import Settings

RUN_JOB_TASK = "rxpulse.run_job"
ANNOUNCEMENTS = "rxpulse.jobs"

log = logging.getLogger(__name__)


def celery_app(broker_url: str, **transport_options: Any) -> Any:
    from celery import Celery
    from kombu.common import Broadcast
    from kombu.entity import Queue

    app = Celery("rxpulse", broker=broker_url, set_as_current=False)
    app.conf.update(
        task_default_queue="rxpulse",
        # One worker takes a tick. All hear of a job, since only some may be free or run its kind.
        task_queues=(Queue("rxpulse"), Broadcast(ANNOUNCEMENTS)),  # type: ignore[no-untyped-call]
        task_routes={RUN_JOB_TASK: {"queue": ANNOUNCEMENTS}},
        task_ignore_result=True,
        task_publish_retry=False,
        broker_transport_options=transport_options,
    )
    if broker_url.startswith("rediss://"):
        # Celery would accept any certificate. The URL's own ssl_ options replace this, and verify by default.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    return app


@cache
def _sender(broker_url: str) -> Any:
    # Without these bounds, publishing to a frozen Redis blocks for minutes.
    return celery_app(broker_url, socket_timeout=1, socket_connect_timeout=1, max_retries=0)


def announce(settings: Settings, job_id: str) -> None:
    if settings.broker_url:
        from kombu.entity import Exchange
        from kombu.exceptions import KombuError
        from redis import RedisError

        try:
            # Celery declares no exchange for a broadcast, and kombu would take it for a direct one.
            fanout = Exchange(ANNOUNCEMENTS, "fanout")  # type: ignore[no-untyped-call]
            _sender(settings.broker_url).send_task(RUN_JOB_TASK, args=[job_id], declare=[fanout])
        except (KombuError, RedisError, OSError):
            log.warning("The broker did not take job %s; it stays queued.", job_id)


def workers_answering(broker_url: str, names: list[str] | None = None) -> list[str]:
    from kombu.exceptions import KombuError

    try:
        return sorted(
            name for reply in celery_app(broker_url).control.ping(names, timeout=2) for name in reply
        )
    except (KombuError, OSError):
        return []


def broker_answers(broker_url: str) -> bool:
    from redis import Redis, RedisError
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    try:
        with Redis.from_url(
            broker_url, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 0)
        ) as redis:
            return bool(redis.ping())
    except RedisError:
        return False
