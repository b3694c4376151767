"""The `train` and `compare` commands."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from foldwise.cli import options
from foldwise.cli.options import AsJson, Data, Fields, Procedure, Reading, Splits, Texts, Wait
from foldwise.cli.session import session

if TYPE_CHECKING:
    from foldwise.cli.screen import Screen
    from foldwise.client import Client
    from foldwise.contract.datasets import Dataset

_TARGET = Option("--target", "-t", metavar="COLUMN", help="The column of classes.")


@options.with_groups
def train(
    file: Data,
    *,
    target: Annotated[str, _TARGET],
    learner: Annotated[
        str | None, Option("--learner", "-l", metavar="NAME", help="Default: random_forest.")
    ] = None,
    param: Annotated[
        Texts, Option("--param", "-p", metavar="NAME=VALUE", help="One of the learner's params.")
    ] = None,
    grid: Annotated[
        Texts, Option(metavar="NAME=A,B", help="Values to tune a param over, or `default`.")
    ] = None,
    splits: Splits,
    procedure: Procedure,
    reading: Reading,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Cross-validate a learner on a file, and keep the model."""
    params = {name: options.value_of(one) for name, one in options.pairs(param, "--param").items()}
    parts = {"name": learner, "params": params, "grid": _grid(grid)}
    fields = {"target": target, "learner": {name: one for name, one in parts.items() if one}}
    with session(as_json) as (client, screen):
        from foldwise.client.jobs import DEFAULT_LEARNER

        request = procedure.over(fields, {"learner": {"name": DEFAULT_LEARNER}})
        request = _with_data(client, screen, request, file, splits, options.given(reading))
        run_job(client, screen, request, wait)


@options.with_groups
def compare(
    file: Data,
    *,
    target: Annotated[str | None, _TARGET] = None,
    learner: Annotated[
        Texts,
        Option("--learner", "-l", metavar="NAME", help="Or JSON. Repeat it. Default: a line-up."),
    ] = None,
    model: Annotated[
        Texts, Option("--model", "-m", metavar="ID", help="Or stored models. Repeat it.")
    ] = None,
    splits: Splits,
    procedure: Procedure,
    reading: Reading,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Rank learners on the same folds, or stored models on new rows."""
    learners = [options.read_json(one) if "{" in one else {"name": one} for one in learner or ()]
    parts = {"target": target, "learners": learners, "models": model}
    with session(as_json) as (client, screen):
        from foldwise.client.sources import is_dataset_id

        fields = {name: one for name, one in parts.items() if one}
        request = procedure.over(fields, {"kind": "compare"})
        if not request.keys() & {"target", "models"}:
            raise BadParameter("Give --target, or two or more of --model.")
        like = {"like": model[0]} if model and not is_dataset_id(file) else {}
        request = _with_data(client, screen, request, file, splits, like | options.given(reading))
        run_job(client, screen, request, wait)


def run_job(client: Client, screen: Screen, request: Fields, wait: bool) -> None:
    from foldwise.cli.outcome import show_job

    job = client.run(request, wait=wait, progress=screen.progress())
    if wait:
        show_job(client, screen, job)
    else:
        screen.done(job.id, {"job": job})


def source(file: str) -> Any:
    return sys.stdin.buffer if file == "-" else file


def _with_data(
    client: Client, screen: Screen, request: Fields, file: str, splits: Splits, reading: Fields
) -> Fields:
    """The request with its dataset, and its evaluation, which may name another."""
    from foldwise.client.sources import is_dataset_id

    def stored(file: str, reading: Fields) -> str:
        return file if is_dataset_id(file) else upload(client, screen, file, reading).id

    if is_dataset_id(file) and reading:
        raise BadParameter("A dataset is read already. Leave out the options for reading a file.")
    dataset_id = stored(file, reading)
    alike = reading | {"like": dataset_id, "type": None, "keep_case": None}
    test_set_id = splits.test_set and stored(splits.test_set, alike)
    if evaluation := splits.evaluation(test_set_id):
        request = options.merged(request, {"evaluation": evaluation})
    return request | {"dataset_id": dataset_id}


def upload(client: Client, screen: Screen, file: str, reading: Fields) -> Dataset:
    dataset = client.upload(source(file), **reading)
    size = f"{dataset.n_rows:,} rows, {len(dataset.columns):,} columns"
    screen.note(f"Read {dataset.name} as {dataset.id}: {size}.")
    for warning in dataset.warnings:
        screen.note(f"warning: {warning.detail}")
    return dataset


def _grid(entries: Texts) -> Fields | str:
    if entries == ["default"]:
        return "default"
    grid = {}
    for name, text in options.pairs(entries, "--grid").items():
        whole = options.value_of(text)
        grid[name] = whole if type(whole) is list else list(map(options.value_of, text.split(",")))
    return grid
