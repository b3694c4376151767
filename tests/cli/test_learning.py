"""`train`, `compare` and `predict` say what the API says."""

import io
import json
import re

import httpx
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.calls import answer
from tests.tables import mixed_table

BAYES = ("-t", "y", "-l", "naive_bayes")


def test_json_holds_the_routes_bodies(trained, service_url):
    url = f"{service_url}/v1/jobs/{trained['job']['id']}"
    with httpx.Client(trust_env=False) as http:
        assert trained["job"] == answer(http.get(url))
        assert trained["metrics"] == answer(http.get(f"{url}/metrics"))
        assert trained["confusion_matrix"] == answer(http.get(f"{url}/confusion-matrix"))
        assert trained["findings"] == answer(http.get(f"{url}/findings"))["items"]


def test_train_prints_scores_the_matrix_and_findings(foldwise, as_json):
    ran = foldwise("train", "-", *BAYES, stdin=mixed_table(labels=("cat", "dog")).write_csv())
    result = as_json("jobs", "show", re.search(r"job_\w+", ran.stdout)[0])
    lines = [line.split() for line in ran.stdout.splitlines()]
    test, baseline, train = (
        result["metrics"][side]["accuracy"] for side in ("test", "baseline", "train")
    )
    numbers = [f"{one:.3f}" for one in (test["value"], *test["ci"], baseline["value"])]
    assert ["accuracy", *numbers[:2], "to", *numbers[2:], f"{train['value']:.3f}"] in lines
    for label, counts in zip(("cat", "dog"), result["confusion_matrix"]["counts"], strict=True):
        assert [label, *map(str, counts)] in lines
    assert ["info:", "positive_label_guessed"] in lines
    assert lines[-1] == ["Model:", result["job"]["model_id"]]
    assert "120 rows, 5 columns" in ran.stderr


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--folds 3 --repeats 2", {"evaluation.folds": 3, "evaluation.repeats": 2}),
        ("--train-fraction 0.6", {"evaluation.method": "holdout"}),
        ("--fold-by colour", {"evaluation.method": "column"}),
        ("--order-by size", {"evaluation.method": "time"}),
        ("--evaluation none", {"evaluation.method": "none"}),
        ("--feature size --feature rooms --seed 4", {"features": ["size", "rooms"], "seed": 4}),
        ("--positive-label no --metric f1", {"positive_label": "no", "metric": "f1"}),
        ("-p alpha=2 -p numeric=discretized", {"learner.params.numeric": "discretized"}),
        ("--grid alpha=0.5,2", {"learner.grid": {"alpha": [0.5, 2]}}),
        ("--set evaluation.stratify=false", {"evaluation.stratify": False}),
        ('--request {"seed":1,"name":"a"} --seed 0', {"seed": 0, "name": "a"}),
    ],
)
def test_options_become_the_request(foldwise, as_json, trained, options, expected):
    ran = foldwise("train", trained["job"]["request"]["dataset_id"], *BAYES, *options.split())
    request = as_json("jobs", "show", re.search(r"job_\w+", ran.stdout)[0])["job"]["request"]
    for path, value in expected.items():
        found = request
        for name in path.split("."):
            found = found[name]
        assert found == value


def test_a_test_set_is_read_as_the_training_file_was(as_json, tmp_path):
    for name, seed in (("old", 0), ("new", 1)):
        mixed_table(60 - 20 * seed, seed=seed).write_csv(tmp_path / name, null_value="-999")
    options = "--test-set", tmp_path / "new", "--missing", "-999", "--type", "rooms:categorical"
    result = as_json("train", tmp_path / "old", *BAYES, *options)
    assert sum(map(sum, result["confusion_matrix"]["counts"])) == 40
    new = as_json("datasets", "show", result["job"]["request"]["evaluation"]["dataset_id"])
    columns = {one["name"]: one for one in new["columns"]}
    assert columns["rooms"]["type"] == "categorical"
    assert columns["weight"]["n_missing"] == mixed_table(40, seed=1)["weight"].null_count() > 0


@pytest.mark.parametrize(("width", "sign"), [(120, "Rows are actual"), (60, "commonest mistakes")])
def test_many_classes_fit_the_terminal(foldwise, width, sign):
    table = mixed_table(260, [f"class number {place}" for place in range(26)]).write_csv()
    printed = foldwise("train", "-", *BAYES, stdin=table, COLUMNS=str(width)).stdout
    assert sign in printed
    assert max(map(len, printed.splitlines())) <= width


def test_compare_ranks_learners_and_then_their_models(foldwise, as_json, table):
    learners = "-l", "majority", "-l", '{"name": "naive_bayes"}'
    printed = foldwise("compare", table, "-t", "y", *learners).stdout
    [best] = re.findall(r"^1 +naive_bayes .* (mod_\w+)$", printed, re.MULTILINE)
    [worst] = re.findall(r"^2 +majority +0.500 +worse .* (mod_\w+)$", printed, re.MULTILINE)
    assert printed.endswith(f"Best:  {best}\n")
    new = mixed_table(seed=1).write_csv()
    ranked = as_json("compare", "-", "-m", worst, "-m", best, stdin=new)["candidates"]
    assert [one["model_id"] for one in ranked] == [best, worst]


def test_predict_writes_the_answer_as_json_csv_or_parquet(
    foldwise, trained, table, service_url, tmp_path
):
    model = trained["job"]["model_id"]
    url = f"{service_url}/v1/models/{model}/predict?threshold=0.9&id_column=colour"
    body = answer(httpx.post(url, content=table.read_bytes(), trust_env=False))
    no, yes = zip(*body["probabilities"], strict=True)
    shares = {"probability_no": no, "probability_yes": yes}
    columns = {"row": range(120), "label": body["predictions"], **shares, "id": body["ids"]}
    command = "predict", table, "-m", model, "--threshold", 0.9, "--id-column", "colour"
    assert json.loads(foldwise(*command, "--json").stdout) == body
    foldwise(*command, "-o", tmp_path / "out.parquet")
    csv = io.StringIO(foldwise(*command).stdout)
    for frame in (pl.read_csv(csv), pl.read_parquet(tmp_path / "out.parquet")):
        assert_frame_equal(frame, pl.DataFrame(columns), check_dtypes=False, check_exact=True)


def test_predict_names_a_bad_row_or_skips_it(foldwise, trained):
    rows = "size,weight,colour,rooms\n1,50,mauve,2\nlarge,50,red,2\n"
    command = "predict", "-", "-m", trained["job"]["model_id"]
    refused = foldwise(*command, stdin=rows, exit_code=1)
    assert (refused.stdout, "'large'" in refused.stderr) == ("", True)
    ran = foldwise(*command, "--on-error", "skip", stdin=rows)
    frame = pl.read_csv(io.StringIO(ran.stdout))
    assert frame["label"].is_null().to_list() == frame["error"].is_not_null().to_list() == [0, 1]
    assert "mauve" in ran.stderr
    assert "skipped" in ran.stderr


def test_predict_does_not_overwrite_its_table(foldwise, trained, table):
    before, again = table.read_bytes(), table.parent / ".." / table.parent.name / table.name
    foldwise("predict", table, "-m", trained["job"]["model_id"], "-o", again, exit_code=2)
    assert table.read_bytes() == before
