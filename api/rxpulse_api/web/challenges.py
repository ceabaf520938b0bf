"""What an admin weighs before a promotion."""

from dataclasses import dataclass

from rxpulse_ml.evaluation.comparison import Comparison
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.queue import Job
from rxpulse_services.models.promotion import JudgedComparison, can_be_production, judge, lost_by
from rxpulse_services.models.registry import ModelVersion, get_model


@dataclass(frozen=True)
class Challenge:
    challenger: ModelVersion
    holder: ModelVersion
    lost: list[str]
    comparison: JudgedComparison | None  # none if it failed, as it does without held-out reviews

    @property
    def allowed(self) -> bool:
        return can_be_production(self.challenger.manifest)


def challenge_in(store: Store, job: Job) -> Challenge | None:
    """For a comparison that has run, while both its versions exist."""
    if job.kind != "compare" or job.state not in ("succeeded", "failed"):
        return None
    found = Comparison.model_validate(job.result) if job.result else None
    names = found.versions if found else (job.params["first"], job.params["second"])
    try:
        challenger, holder = (get_model(store, name) for name in names)
    except NotFoundError:
        return None
    manifests = challenger.manifest, holder.manifest
    return Challenge(challenger, holder, lost_by(*manifests), judge(found, *manifests) if found else None)
