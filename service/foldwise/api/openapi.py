"""The parts of the OpenAPI document that routes' signatures do not give: bodies and examples.

Routes read their own bodies, so that limits apply first and parsing stays off the event loop.
"""

import inspect
from typing import Any

from foldwise.contract.aliases import AliasTarget, Rollback
from foldwise.contract.base import Problem
from foldwise.contract.models import PredictRequest
from foldwise.ml.learners import LEARNERS
from foldwise.operations import examples

Document = dict[str, Any]

DESCRIPTION = """\
Upload a table, submit a job that cross-validates a classifier, read its results, and predict.

To try it, run the example of **POST /v1/jobs**, which trains on a built-in table. The examples
under **results** and **models** then work as they stand; `candidates` needs the sweep example.
"""

_FLOWERS = """\
sepal_length,sepal_width,petal_length,petal_width
5.0,3.4,1.5,0.2
6.6,3.0,5.6,2.1
"""
_GAMES = """\
outlook,temperature,windy,play
sunny,29,no,no
sunny,31,yes,no
cloudy,26,no,yes
rain,19,no,yes
rain,15,yes,no
cloudy,17,yes,yes
sunny,21,no,yes
rain,22,no,yes
cloudy,23,yes,yes
rain,20,yes,no
sunny,28,no,no
cloudy,24,no,yes
"""


def _reference(name: str) -> Document:
    return {"$ref": f"#/components/schemas/{name}"}


def _body(content: Document, required: bool = True) -> Document:
    return {"requestBody": {"required": required, "content": content}}


def _json(name: str, by_summary: Document) -> Document:
    shown = {summary: {"summary": summary, "value": value} for summary, value in by_summary.items()}
    return {"application/json": {"schema": _reference(name), "examples": shown}}


def _files(example: str) -> Document:
    file = {"type": "string", "format": "binary"}
    form = {"type": "object", "properties": {"file": file}, "required": ["file"]}
    return {
        "multipart/form-data": {"schema": form},
        "text/csv": {"schema": {"type": "string"}, "example": example},
        "application/octet-stream": {"schema": file},
    }


_ON_IRIS = {"dataset_id": examples.DATASET_ID, "target": "species"}
_FLOWER = {"sepal_length": 5.0, "sepal_width": 3.4, "petal_length": 1.5, "petal_width": 0.2}

UPLOAD_BODY = _body(_files(_GAMES))
JOB_BODY = _body(
    _json(
        "JobRequest",
        {
            "A tree, by 10-fold cross-validation": _ON_IRIS
            | {"learner": {"name": "decision_tree"}},
            "A small forest, by repeated holdout": _ON_IRIS
            | {
                "learner": {"name": "random_forest", "params": {"n_trees": 50}},
                "evaluation": {"method": "holdout", "train_fraction": 0.8, "repeats": 5},
                "seed": 1,
            },
            "A sweep over a tree's depth": _ON_IRIS
            | {
                "kind": "sweep",
                "learner": {"name": "decision_tree", "grid": {"max_depth": [1, 2, 3]}},
            },
        },
    )
)
PREDICT_BODY = _body(
    _json(
        "PredictRequest",
        {
            "Rows": {"rows": [_FLOWER]},
            "Columns, with missing values": {
                "columns": {name: [value, None] for name, value in _FLOWER.items()}
            },
        },
    )
    | _files(_FLOWERS)
)
ALIAS_BODY = _body(_json("AliasTarget", {"A release": {"model_id": examples.MODEL_ID}}))
ROLLBACK_BODY = _body(_json("Rollback", {"Whatever it points at": {}}), required=False)


def complete(document: Document) -> Document:
    """Add the schemas that the bodies above refer to, each learner's params, and the key."""
    schemas = document["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema(mode="serialization")
    for body in (PredictRequest, AliasTarget, Rollback):
        schemas[body.__name__] = body.model_json_schema()
    choices = []
    for name, learner in LEARNERS.items():
        params = learner.params.__name__
        schemas[params] = learner.params.model_json_schema()
        choices.append(
            {
                "title": name,
                "description": inspect.getdoc(learner),
                "properties": {"name": {"const": name}, "params": _reference(params)},
            }
        )
    schemas["LearnerChoice"]["oneOf"] = choices
    document["components"]["securitySchemes"] = {
        "key": {
            "type": "http",
            "scheme": "bearer",
            "description": "FOLDWISE_API_KEY, if it is set.",
        }
    }
    document["security"] = [{"key": []}, {}]
    return document
