"""Names and labels that look like markup, formulas or JavaScript's own stay text."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.calls import answer, train, upload
from tests.console.browsing import sends_rows
from tests.servers import PATIENCE

FEATURES = ["<b>x</b>", "__proto__", "a.b[0]", 'a"b', "</script><!--", "=1+1"]
TARGET = "<script>alert(1)</script>"
LABELS = ["<a href='x'>y</a>", "<i>&amp;%{x}</i>", "constructor"]
MARKUP = "main :is(b, i, script:not([nonce], #report), svg a, tspan[style])"


@pytest.fixture(scope="module")
def dataset(service):
    random = np.random.default_rng(0)
    places = np.arange(60) % 3
    columns = {name: (places + random.normal(size=60) / 2).round(2) for name in FEATURES}
    return upload(service, {**columns, TARGET: [LABELS[at] for at in places]}, name="<b>.csv")


@pytest.fixture(scope="module")
def job(service, dataset):
    return train(service, dataset, TARGET)


def shows(visit, texts, plotted=()):
    visit.drawn()
    assert visit.page.locator(MARKUP).count() == 0
    whole = visit.page.locator("main").text_content()
    assert [text for text in texts if text not in whole] == []
    assert set(plotted) <= set(visit.page.locator("svg text").all_text_contents())


def test_in_the_console(service, dataset, job, visitor):
    visit = visitor(service.base_url)
    shows(visit, ["<b>.csv"])
    visit.open("datasets", dataset["id"])
    shows(visit, [*FEATURES, TARGET, *LABELS])
    visit.open("datasets", dataset["id"], "new")
    shows(visit, [*FEATURES, TARGET, *LABELS])
    visit.open("jobs", job["id"])
    shows(visit, [TARGET, *LABELS])
    for listed in ("jobs", "models"):
        visit.open(listed)
        shows(visit, [TARGET])
    visit.open("models", job["model_id"])
    visit.field("__proto__").fill("2.5")
    with visit.page.expect_request(sends_rows) as sent:
        visit.press("Predict")
    assert sent.value.post_data_json["rows"][0]["__proto__"] == 2.5
    visit.press("Explain")
    expect(visit.card("Answer")).to_contain_text("Why")
    for side, name in zip(("Across", "Up"), FEATURES, strict=False):
        visit.field(side).select_option(label=name)
    shows(visit, FEATURES, plotted=[*FEATURES[:2], *LABELS])


def run(service, dataset, kind, **fields):
    request = {"kind": kind, "dataset_id": dataset["id"], "target": TARGET, "name": TARGET}
    job = answer(service.post("/v1/jobs", json=request | fields, params={"wait": PATIENCE}))
    assert job["status"] == "succeeded"
    return job


def test_in_each_kind_of_result(service, dataset, job, visitor):
    few, chosen = {"folds": 2}, {"method": "filter", "k": 6}
    grid = {"name": "decision_tree", "grid": {"max_depth": [1, 2]}}
    rules, linear = {"name": "tree_rules"}, {"name": "logistic_regression"}
    visit = visitor(service.base_url)
    for kind, fields, texts, plotted in [
        (
            "train",
            {"learner": rules, "evaluation": few, "selection": chosen},
            FEATURES + LABELS,
            [],
        ),
        ("train", {"learner": linear, "evaluation": few}, FEATURES + LABELS, []),
        ("sweep", {"learner": grid, "evaluation": few}, [], []),
        ("compare", {"learners": [rules, linear], "evaluation": few}, [], []),
        ("predict", {"model_id": job["model_id"], "keep_columns": FEATURES}, FEATURES + LABELS, []),
        ("cluster", {"features": FEATURES[:2]}, LABELS, FEATURES[:2]),
    ]:
        visit.open("jobs", run(service, dataset, kind, **fields)["id"])
        shows(visit, ["<b>.csv", TARGET, *texts], plotted)


def test_in_a_refusal(service, dataset, visitor):
    visit = visitor(service.base_url)
    visit.open("datasets", dataset["id"], "new")
    visit.field("Target").select_option(label=FEATURES[0])
    visit.press("Start")
    expect(visit.page.get_by_role("alert")).to_contain_text(FEATURES[0])
    visit.excuse(422)
    shows(visit, [])


@pytest.mark.parametrize("kind", ["train", "project"])
def test_in_a_report(service, dataset, visitor, tmp_path, kind):
    fields, texts, plotted = {
        "train": ({"learner": {"name": "logistic_regression"}}, [*FEATURES, *LABELS], []),
        "project": ({"projection": {"method": "kernel_pca"}}, [], LABELS),
    }[kind]
    job = run(service, dataset, kind, **fields)
    path = tmp_path / "report.html"
    path.write_bytes(service.get(f"/v1/jobs/{job['id']}/report").content)
    shows(visitor(path.as_uri()), ["<b>.csv", TARGET, *texts], plotted)
