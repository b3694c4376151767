"""The parts of the OpenAPI document that routes' signatures do not give: bodies and examples.

Routes read their own bodies, so that limits apply first and parsing stays off the event loop.
"""

import inspect
from typing import Any, get_args

from foldwise.api.roles import least_role
from foldwise.contract.aliases import AliasTarget, Rollback
from foldwise.contract.base import Problem
from foldwise.contract.inference import InferRequest
from foldwise.contract.jobs import JobRequest
from foldwise.contract.models import PredictRequest
from foldwise.contract.webhooks import Webhook
from foldwise.ml.learners import LEARNERS
from foldwise.operations import examples

Document = dict[str, Any]

DESCRIPTION = """\
Upload a table, submit a job that cross-validates a classifier, read its results, and predict.

To try it, run the example of **POST /v1/jobs**, which trains on a built-in table. The examples
under **results** and **models** then work as they stand; `candidates`, `comparison`, `rows`,
`clusters` and `components` need the examples of their kinds of job.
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


def request_body(content: Document, required: bool = True) -> Document:
    return {"requestBody": {"required": required, "content": content}}


def json_content(name: str, by_summary: Document) -> Document:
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


_FLOWER = {"sepal_length": 5.0, "sepal_width": 3.4, "petal_length": 1.5, "petal_width": 0.2}

UPLOAD_BODY = request_body(_files(_GAMES))
PREDICT_BODY = request_body(
    json_content(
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
_TENSORS = [
    {"name": name, "shape": [1, 1], "datatype": "FP64", "data": [value]}
    for name, value in _FLOWER.items()
]
INFER_BODY = request_body(json_content("InferRequest", {"One row": {"inputs": _TENSORS}}))
ALIAS_BODY = request_body(
    json_content("AliasTarget", {"A release": {"model_id": examples.MODEL_ID}})
)
ROLLBACK_BODY = request_body(
    json_content("Rollback", {"Whatever it points at": {}}), required=False
)


def complete(document: Document) -> Document:
    """Add the schemas that the bodies above refer to, each learner's params, and the roles."""
    schemas = document["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema(mode="serialization")
    # FastAPI knows a webhook only as it is returned, without its secret.
    for body in (PredictRequest, InferRequest, AliasTarget, Rollback, Webhook):
        schema = body.model_json_schema(ref_template=_reference("{model}")["$ref"])
        schemas |= schema.pop("$defs", {}) | {body.__name__: schema}
    kinds = [_reference(shape.__name__) for shape in get_args(JobRequest)]
    schemas["JobRequest"] = {"anyOf": kinds}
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
            "description": "From `foldwise keys create`, or the service's FOLDWISE_API_KEY. "
            "Until there is one, none is needed. An operation's `x-role` is its least role.",
        }
    }
    document["security"] = [{"key": []}, {}]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if role := least_role(method.upper(), path):
                operation["x-role"] = role
            else:
                operation["security"] = []
    return document
