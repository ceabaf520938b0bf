"""The long-running processes, and what supports them in production."""

from contextlib import nullcontext
from typing import Annotated, Literal

import typer

from rxpulse_cli.output import Json, answer
from rxpulse_cli.stores import Demo, open_store
from rxpulse_ml.errors import InvalidInputError, RxPulseError

app = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, envvar="RXPULSE_HTTP_PORT")]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback requires API keys.")] = "127.0.0.1",
    port: Port = 8000,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Serve the web app and the API. Without a broker, also run jobs and the schedule."""
    import socket

    import uvicorn

    from rxpulse_api.app import create_app, warm_up
    from rxpulse_services.core.logs import configure_logging
    from rxpulse_services.core.memory import tune_for_serving
    from rxpulse_worker import embedded

    configure_logging()
    store = open_store(demo)
    api = create_app(store, host)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InvalidInputError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Try another --port."
        ) from None
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    invented = "\nThe demo's drugs and reviews are invented. Try veltrazine." if demo else ""
    answer({"url": url, "demo": demo}, f"RxPulse is at {url} and its API at {url}/docs{invented}", as_json)
    config = uvicorn.Config(
        api, log_config=None, access_log=False, proxy_headers=False, ws="none", timeout_graceful_shutdown=20
    )
    warm_up(api)
    tune_for_serving()
    with embedded.running(store.settings) if store.settings.embedded else nullcontext():
        uvicorn.Server(config).run([listener])


@app.command()
def worker(
    kind: Annotated[
        list[str] | None, typer.Option(help="Run only jobs of this kind, such as train. May be repeated.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run jobs as a Celery worker."""
    from rxpulse_services.core.logs import configure_logging
    from rxpulse_services.jobs.queue import KINDS
    from rxpulse_worker.celery_app import run_worker

    if unknown := [name for name in kind or () if name not in KINDS]:
        raise InvalidInputError(f"No job is of the kind {unknown[0]!r}. Choose from {', '.join(KINDS)}.")
    kinds = [name for name in KINDS if not kind or name in kind]
    configure_logging()
    store = open_store()
    answer({"role": "worker", "kinds": kinds}, f"Starting the worker for {', '.join(kinds)}.", as_json)
    raise typer.Exit(run_worker(store, kinds))


@app.command()
def beat(as_json: Json = False) -> None:
    """Drive the schedule with Celery beat."""
    from rxpulse_services.core.logs import configure_logging
    from rxpulse_worker.celery_app import run_beat

    configure_logging()
    store = open_store()
    answer({"role": "beat"}, "Starting beat.", as_json)
    run_beat(store)


@app.command()
def migrate(as_json: Json = False) -> None:
    """Bring the database up to date. Every other command does so too."""
    from rxpulse_migrations import HEAD

    open_store()
    answer({"revision": HEAD}, f"The database is at revision {HEAD}.", as_json)


@app.command()
def health(role: Literal["api", "worker", "beat"], port: Port = 8000, as_json: Json = False) -> None:
    """Exit with 0 if that process on this host is healthy."""
    if role == "api":
        import httpx

        try:
            healthy = httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success
        except httpx.TransportError:
            healthy = False
    else:
        from rxpulse_services.core.settings import load_settings
        from rxpulse_worker.celery_app import beat_is_ticking, worker_answers

        healthy = (worker_answers if role == "worker" else beat_is_ticking)(load_settings())
    if not healthy:
        raise RxPulseError(f"The {role} on this host is not healthy. Check its log.")
    answer({"healthy": True}, f"The {role} is healthy.", as_json)
