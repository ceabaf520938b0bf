"""The application, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from rxpulse_api import openapi, problems
from rxpulse_api.access import AccessControl
from rxpulse_api.admission import Admission, refuse_countless_fields
from rxpulse_api.batching import Batcher
from rxpulse_api.downloads import file_routes
from rxpulse_api.observing import Observing
from rxpulse_api.policy import ASSETS, Policies
from rxpulse_api.repeats import refuse_repeats
from rxpulse_api.routes import (
    alerts,
    brief,
    classify,
    collections,
    condition_names,
    drug_names,
    drugs,
    files,
    findings,
    health,
    imports,
    jobs,
    models,
    reviews,
    side_effects,
    sync,
    tracking,
    training,
    views,
    webhooks,
)
from rxpulse_api.web import corrections, home, importing, moderation, names, operate, sign_in
from rxpulse_api.web import drugs as drug_pages
from rxpulse_api.web import findings as finding_pages
from rxpulse_api.web import imports as import_pages
from rxpulse_api.web import jobs as job_pages
from rxpulse_api.web import models as model_pages
from rxpulse_api.web import webhooks as webhook_pages
from rxpulse_api.web.link_tracking import WithoutLinkTracking
from rxpulse_api.web.rendering import STATIC
from rxpulse_ml.errors import DamagedModelError
from rxpulse_services import __version__
from rxpulse_services.db.store import Store
from rxpulse_services.models.classify import classify_many
from rxpulse_services.models.loading import LoadedModels
from rxpulse_services.operations.counters import Counters
from rxpulse_services.reviews.notice import NOTICE

_FEATURES = (
    classify,
    drugs,
    views,
    brief,
    reviews,
    findings,
    side_effects,
    alerts,
    drug_names,
    files,
    imports,
    sync,
    tracking,
    collections,
    condition_names,
    training,
    models,
    jobs,
    webhooks,
)
_ROUTERS = [
    *(("/v1", feature.router) for feature in _FEATURES),
    ("/v1", file_routes(feature.router for feature in _FEATURES)),
    *(
        ("", pages.router)
        for pages in (
            health,
            home,
            finding_pages,  # before the drug's page, whose name may hold slashes
            drug_pages,
            corrections,
            importing,
            operate,
            job_pages,
            webhook_pages,
            model_pages,
            moderation,
            names,
            import_pages,
            sign_in,
        )
    ),
]


def create_app(store: Store, bound_host: str) -> FastAPI:
    """`bound_host` is the address that the server listens on, which decides whether keys are needed."""
    app = FastAPIOffline(
        title="RxPulse",
        version=__version__,
        description=f"What patients say about a drug. {NOTICE}",
        redoc_url=None,
        static_url=ASSETS[0],
        swagger_ui_parameters={"validatorUrl": None},  # else the page calls a third party
        responses={"default": {"model": problems.Problem, "description": "The cause and the remedy."}},
        generate_unique_id_function=lambda route: route.name,
        dependencies=[Depends(refuse_repeats), Depends(refuse_countless_fields)],
        # Else any OpenTelemetry agent in the environment is sent addresses and errors, with patients' words.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=_lifespan,
    )
    app.state.store = store
    app.state.models = LoadedModels(store)
    app.state.counters = Counters(store.metric_files)
    app.state.batcher = Batcher()
    for prefix, router in _ROUTERS:
        app.include_router(router, prefix=prefix, include_in_schema=bool(prefix) or router is health.router)
    policies = Policies(_ROUTERS)
    app.mount(ASSETS[1], StaticFiles(directory=STATIC))
    problems.add_handlers(app)
    app.add_middleware(Admission, settings=store.settings)
    app.add_middleware(AccessControl, store=store, bound_host=bound_host, policies=policies)
    app.add_middleware(WithoutLinkTracking)
    app.add_middleware(Observing, counters=app.state.counters)
    generate = app.openapi
    app.openapi = cache(lambda: openapi.complete(generate(), policies))  # type: ignore[method-assign]
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.counters.save()


def warm_up(app: FastAPI) -> None:
    """Load now what the first requests would otherwise all wait for."""
    with suppress(DamagedModelError):  # readiness reports it
        classify_many(app.state.models.get(), ["It works."])
