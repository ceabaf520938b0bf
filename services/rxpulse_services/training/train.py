"""Training on the stored reviews."""

from pydantic import Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.progress import Progress, part, silent
from rxpulse_ml.training.train import train_model
from rxpulse_services.db.store import Store
from rxpulse_services.models import registry
from rxpulse_services.models.promotion import JudgedComparison, lost_by
from rxpulse_services.models.staging import staging_folder
from rxpulse_services.reviews.examples import stored_examples
from rxpulse_services.training.evaluation import compare_versions
from rxpulse_services.training.requests import TrainingRequest


class Trained(registry.ModelVersion):
    verdict: str | None = Field(None, description="With promote_if_better: what was decided, and why.")
    comparison: JudgedComparison | None = None


def train(store: Store, request: TrainingRequest, progress: Progress = silent) -> Trained:
    """Register a new version. No alias moves unless the request allows it."""
    request.check()
    progress(0, "reading reviews")
    examples = stored_examples(store, request.on)
    with staging_folder(store) as folder:
        made = train_model(examples, folder, request, part(progress, 0.05, 0.95), store.checkpoints)
        # A job that was killed after this step runs again, and must not register its model twice.
        twins = (
            m.version
            for m in registry.list_models(store)
            if made.model_copy(update={"created_at": m.manifest.created_at}) == m.manifest
        )
        version = next(twins, None) or registry.register(store, folder)
    verdict, comparison = None, None
    if request.promote_if_better:
        progress(0.95, "comparing with production")
        verdict, comparison = _challenge(store, version)
    return Trained(**dict(registry.get_model(store, version)), verdict=verdict, comparison=comparison)


def _challenge(store: Store, version: str) -> tuple[str, JudgedComparison | None]:
    holder = registry.get_model(store, registry.PRODUCTION)
    if lost_by(registry.get_model(store, version).manifest, holder.manifest):
        return f"Not promoted: it answers less than {holder.version} does.", None
    try:
        # On all stored reviews, since production serves them all, whatever this version was trained on.
        comparison = compare_versions(store, version, holder.version)
    except InvalidInputError as error:
        return f"Not promoted. {error}", None
    if not comparison.better:
        return f"Not promoted: {comparison.verdict}", comparison
    if registry.model_names(store)[registry.PRODUCTION] != holder.version:
        return "Not promoted: production was moved meanwhile.", comparison
    registry.set_alias(store, version)
    return f"Promoted: {comparison.verdict}", comparison
