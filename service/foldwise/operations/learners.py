"""The learners on offer."""

import inspect

from foldwise.contract.learners import LearnerInfo
from foldwise.ml.learners import LEARNERS


def list_all() -> list[LearnerInfo]:
    return [
        LearnerInfo(
            name=name,
            description=inspect.getdoc(learner) or "",
            params=learner.params.model_json_schema(),
            default_grid=learner.default_grid,
        )
        for name, learner in LEARNERS.items()
    ]
