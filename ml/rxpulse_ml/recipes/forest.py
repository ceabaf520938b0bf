"""Random forest."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse import issparse

from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.features import FeatureSettings
from rxpulse_ml.recipes.shallow import Labelled, ShallowClassifier

_TREES_PER_STEP = 10
_DENSE_CELLS = 2**23


class ForestSettings(FeatureSettings):
    trees: int = Field(100, ge=1, le=5000)
    criterion: Literal["gini", "entropy"] = "gini"
    max_depth: int | None = Field(None, ge=1)


class ForestClassifier(ShallowClassifier[ForestSettings]):
    settings_type = ForestSettings

    def fit_head(self, train: Labelled, validation: Labelled, progress: Progress) -> Arrays:
        from sklearn.ensemble import RandomForestClassifier

        wanted = self.settings.trees
        forest = RandomForestClassifier(
            criterion=self.settings.criterion,
            max_depth=self.settings.max_depth,
            random_state=self.seed,
            n_jobs=-1,
            warm_start=True,
        )
        for grown in range(0, wanted, _TREES_PER_STEP):
            progress(grown / wanted, f"growing tree {grown + 1} of {wanted}")
            forest.set_params(n_estimators=min(grown + _TREES_PER_STEP, wanted)).fit(*train)
        # All trees share one table of nodes. A leaf has a negative feature.
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [
            np.c_[tree.children_left, tree.children_right] + root
            for tree, root in zip(trees, roots, strict=True)
        ]
        return {
            "roots": roots,
            "children": np.concatenate(children).astype(np.int32),
            "features": np.concatenate([tree.feature for tree in trees]).astype(np.int32),
            "thresholds": np.concatenate([tree.threshold for tree in trees]),
            "shares": np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float32),
        }

    def apply_head(self, head: Arrays, rows: Any) -> NDArray[np.floating]:
        step = max(_DENSE_CELLS // rows.shape[1], 1)
        blocks = (rows[start : start + step] for start in range(0, rows.shape[0], step))
        return np.concatenate([_walk(head, b.toarray() if issparse(b) else b) for b in blocks])


def _walk(head: Arrays, rows: NDArray[np.float32]) -> NDArray[np.floating]:
    """Send every row down every tree at once, and average the leaves."""
    trees = len(head["roots"])
    nodes = np.tile(head["roots"], len(rows))
    moving = np.arange(len(nodes))
    while len(moving := moving[head["features"][nodes[moving]] >= 0]):
        at = nodes[moving]
        goes_right = rows[moving // trees, head["features"][at]] > head["thresholds"][at]
        nodes[moving] = head["children"][at, goes_right.astype(np.intp)]
    return np.asarray(head["shares"][nodes].reshape(len(rows), trees, -1).mean(axis=1))
