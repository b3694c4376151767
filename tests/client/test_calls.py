"""Each method gives what its route gives."""

import io
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from pydantic_core import to_jsonable_python

from foldwise import Client, errors
from foldwise.client import DataWarning, Interrupted, JobFailed
from foldwise.client.progress import displayed
from foldwise.contract.jobs import JobState, Progress
from tests.calls import all_items, get
from tests.tables import features, mixed_table

CSV = mixed_table().write_csv().encode()
ENDLESS = {"evaluation": {"folds": 10, "repeats": 100}, "grid": {"alpha": np.arange(1.0, 50)}}


@pytest.mark.parametrize(
    "name", ["metrics", "confusion_matrix", "roc", "precision_recall", "lift", "calibration"]
)
def test_a_result_is_its_routes_body(api, http, job, name):
    body = get(http, f"/v1/jobs/{job.id}/{name.replace('_', '-')}")
    assert to_jsonable_python(getattr(api, name)(job)) == body


def test_lists_and_files_are_their_routes(api, http, dataset, job):
    for items, path in [
        (api.findings(job), f"jobs/{job.id}/findings"),
        (api.predictions(job), f"jobs/{job.id}/predictions"),
        (api.rows(dataset), f"datasets/{dataset.id}/rows"),
        (api.learners(), "learners"),
    ]:
        assert to_jsonable_python(list(items)) == all_items(http, f"/v1/{path}")
    path = f"/v1/jobs/{job.id}/predictions?format=csv"
    assert api.predictions_file(job) == http.get(path).content
    assert api.report(job).job == job
    assert job.id.encode() in api.report_file(job)
    assert sum(map(sum, api.confusion_matrix(job, fold=0).counts)) == 12
    scores = get(http, f"/v1/datasets/{dataset.id}/feature-scores", target="y")
    assert to_jsonable_python(api.feature_scores(dataset, "y")) == scores["items"]


@pytest.mark.parametrize("limit", [None, 0, 3, 1000, 1001, 9999])
def test_a_list_goes_on_across_pages(api, limit):
    dataset = api.upload(b"x\n" + b"\n".join(b"%d.5" % row for row in range(2100)))
    expected = [{"x": row + 0.5} for row in range(2100)]
    assert list(api.rows(dataset, limit=limit)) == expected[:limit]


def test_a_table_is_a_path_bytes_or_an_open_file(api, dataset, tmp_path):
    path = tmp_path / "größe #1?.csv"
    path.write_bytes(CSV)
    part_read = io.BytesIO(b"junk" + CSV)
    part_read.read(4)
    for table in (CSV, part_read, str(path), path):
        stored = api.upload(table)
        assert list(api.rows(stored)) == list(api.rows(dataset))
    assert stored.name == path.name


def test_an_upload_takes_options_for_reading(api):
    dataset = api.upload(b"a:b|c\n1|x\n2|-\n", delimiter="|", types={"a:b": "categorical"})
    assert (dataset.columns[0].name, dataset.columns[0].type) == ("a:b", "categorical")
    assert [row["c"] for row in api.rows(api.upload(b"c\nx\ny\n", missing=["y"]))] == ["x", None]


def test_a_table_that_train_uploads_has_its_warnings_raised_at_the_callers_line(api):
    with pytest.warns(DataWarning) as caught:
        api.train(CSV.replace(b"weight", b"size"), "y", "majority")
    assert [(one.message.code, one.filename) for one in caught] == [("columns_renamed", __file__)]


def test_every_kind_of_job_runs(api, dataset, job):
    swept = api.sweep(dataset, "y", "naive_bayes", grid={"alpha": np.array([0.5, 2])})
    assert {one.params["alpha"] for one in api.candidates(swept)} == {0.5, 2}
    compared = api.compare(dataset, "y", ["majority", {"name": "naive_bayes"}])
    best, worst = api.candidates(compared)
    assert (best.learner, api.comparison(compared)[0].verdict) == ("naive_bayes", "better")
    new = mixed_table(seed=1)
    assert len(api.candidates(api.compare(new, models=[job, worst.model_id]))) == 2
    applied = [one.label for one in api.predictions(api.predict_dataset(job, new))]
    assert applied == api.predict(job, features(new)).predictions
    clustered = api.cluster(dataset.id, clusters=3)
    assert {one.cluster for one in api.placed_rows(clustered)} == {0, 1, 2}
    assert sum(one.size for one in api.clusters(clustered).clusters) == 120
    projected = api.project(dataset, {"method": "kernel_pca", "components": 2})
    assert len(api.components(projected).components) == 2
    assert api.placed_rows_file(projected).count(b"\n") == 121


def test_a_jobs_request_can_be_run_again_and_labels_can_be_keys(api):
    table = mixed_table(labels=(0, 1))
    job = api.train(table, "y", "naive_bayes", class_weight={np.int64(0): 1, 1: np.float32(3)})
    assert job.request.class_weight == {"0": 1, "1": 3}
    assert api.run(job.request).summary == job.summary


def test_a_model_is_read_released_and_deleted(api, dataset, job):
    other, rows = api.train(dataset, "y", "majority"), features(mixed_table(9))
    assert api.structure(job).kind == "naive_bayes"
    assert "colour" in api.structure_text(job)
    assert "rows" in api.request_schema(job)["properties"]
    assert len(api.predict(job, api.example_request(job)["rows"]).predictions) == 1
    assert list(pickle.loads(api.pickle(job)).predict(rows)) == api.predict(job, rows).predictions
    api.set_alias("live", job)
    with pytest.raises(errors.Conflict):
        api.set_alias("live", other, expected=other)
    api.set_alias("live", other, expected=job)
    assert api.model("live") == next(api.models())
    assert api.roll_back("live").model_id == job.model_id
    assert len(api.alias_history("live")) == 3
    api.delete_alias("live")
    assert "live" not in [one.name for one in api.aliases()]
    for delete, read in [(api.delete_model, api.model), (api.delete_job, api.job)]:
        delete(other)
        with pytest.raises(errors.NotFound):
            read(other)


@pytest.mark.parametrize(
    ("call", "kind", "code"),
    [
        (lambda api: api.job("job_none"), errors.NotFound, "job_not_found"),
        (lambda api: api.model("a?b#c %2e"), errors.NotFound, "model_not_found"),
        (lambda api: api.delete_model("../jobs/x"), errors.InvalidInput, "invalid_id"),
        (lambda api: api.delete_job(".."), errors.InvalidInput, "invalid_id"),
        (lambda api: api.job(None), errors.InvalidInput, "invalid_id"),
        (lambda api: api.upload(b""), errors.InvalidInput, "empty_file"),
        (lambda api: api.upload(np.eye(2)), errors.InvalidInput, "unsupported_table"),
        (lambda api: api.train(CSV, "Y!"), errors.InvalidInput, "unknown_column"),
        (lambda api: api.train(CSV, "y", sead=1), errors.InvalidInput, "unknown_field"),
        (lambda api: api.train(CSV, "y", seed=object()), errors.InvalidInput, "unsupported_value"),
        (lambda api: api.predict("m", {"size": 1}), errors.InvalidInput, "unsupported_table"),
        (lambda api: Client("ftp://127.0.0.1"), errors.InvalidInput, "invalid_url"),
        (lambda api: Client(api.url, "a\nb"), errors.InvalidInput, "invalid_key"),
    ],
)
def test_an_error_has_a_class_and_a_code(api, call, kind, code):
    with pytest.raises(kind) as caught:
        call(api)
    assert caught.value.code == code


def test_the_url_and_the_key_come_from_the_environment(strict_url, monkeypatch):
    monkeypatch.setenv("FOLDWISE_URL", strict_url.removeprefix("http://") + "/v1/")
    monkeypatch.setenv("FOLDWISE_API_KEY", "a-key\n")
    with Client() as api:
        assert api.dataset("ds_example").n_rows == 150
    for key in ("", "wröng"):
        with Client(api_key=key) as api, pytest.raises(errors.Unauthorized):
            api.learners()


def test_a_job_that_fails_raises_its_error(api, dataset):
    with pytest.raises(JobFailed) as caught:
        api.train(dataset, "y", "naive_bayes", time_limit_seconds=0.01, **ENDLESS)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.code == api.job(copy.job).error.code == "time_limit"
    with pytest.raises(errors.InvalidInput, match="has no model"):
        api.model(copy.job)


def test_ctrl_c_leaves_the_job_running_and_says_which(api, dataset):
    def interrupt(state):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        api.train(dataset, "y", "naive_bayes", progress=interrupt, **ENDLESS)
    job_id = caught.value.job_id
    assert api.job(job_id).status in ("queued", "running")
    api.cancel(job_id)
    with pytest.raises(JobFailed) as failed:
        api.wait(job_id)
    assert failed.value.code == "cancelled"
    assert list(api.events(job_id))[-1] == failed.value.job


@pytest.mark.parametrize(
    ("display", "printed"),
    [(True, r"\r\[#{6}-{18}\] training 1/4, 0:01:15 left\r +\r"), (False, ""), (None, "")],
)
def test_the_bar_is_drawn_when_asked_for_and_then_erased(capsys, monkeypatch, display, printed):
    monkeypatch.setenv("COLUMNS", "100")
    progress = Progress(done=1, total=4, stage="training", seconds_left=75.2)
    with displayed(display) as show:
        show(JobState(status="running", progress=progress))
    assert re.fullmatch(printed, capsys.readouterr().err)


def test_a_client_at_work_loads_neither_the_server_nor_the_training_stack(service_url, job):
    script = (
        f"import sys, foldwise; api = foldwise.Client({service_url!r});"
        f"api.predict({job.model_id!r}, {CSV!r}); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    own = {name.split(".")[1] for name in loaded if name.startswith("foldwise.")}
    assert own == {"client", "contract", "errors"}
    heavy = {"fastapi", "numba", "numpy", "pandas", "polars", "sklearn", "sqlalchemy", "uvicorn"}
    assert not heavy.intersection(loaded)
