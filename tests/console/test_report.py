import numpy as np
import pytest
from playwright.sync_api import expect

from tests.calls import answer, get, refusal, result, train, upload
from tests.servers import PATIENCE


def table(seed=0, n_rows=120):
    random = np.random.default_rng(seed)
    signal = random.normal(size=n_rows)
    return {
        "noise": random.normal(size=n_rows).round(9) / 100,
        "signal": signal.round(9),
        "y": np.where(signal + random.normal(size=n_rows) > 0, "yes", "no"),
    }


@pytest.fixture(scope="module")
def dataset(service):
    return upload(service, table())


@pytest.fixture(scope="module")
def job(service, dataset):
    # Five votes give probabilities that fall exactly on some of the thresholds.
    return train(service, dataset, learner={"name": "knn", "params": {"k": 5}})


@pytest.fixture
def opened(service, visitor, tmp_path):
    def open_offline(job):
        path = tmp_path / "report.html"
        response = service.get(f"/v1/jobs/{job['id']}/report")
        assert response.headers["content-disposition"].endswith(f'{job["id"]}-report.html"')
        path.write_bytes(response.content)
        visit = visitor(path.as_uri())
        visit.drawn()
        assert [url for url in visit.requests if not url.startswith("data:")] == [path.as_uri()]
        return visit

    return open_offline


def run(service, dataset, **request):
    request = {"dataset_id": dataset["id"], "target": "y", **request}
    return answer(service.post("/v1/jobs", json=request, params={"wait": PATIENCE}))


def test_the_threshold_moves_the_matrix_offline(service, job, opened):
    visit = opened(job)
    expect(visit.card("Score")).to_contain_text(f"{job['summary']['value']:.3f}")
    visit.field("Threshold").fill("0.8")
    assert visit.matrix() == result(service, job, "confusion-matrix", threshold=0.8)["counts"]
    visit.press("Reset")
    assert visit.matrix() == result(service, job, "confusion-matrix")["counts"]


def test_each_thresholds_counts_are_those_of_the_matrix_route(service, job):
    steps = result(service, job, "report", format="json")["evidence"]["counts_by_threshold"]
    for step in (0, 19, 20, 21, 40, 60, 80, 99, 100):
        assert (
            steps[step] == result(service, job, "confusion-matrix", threshold=step / 100)["counts"]
        )


def test_the_other_kinds_of_job_are_drawn_from_their_reports(service, dataset, job, visitor):
    visit = visitor(service.base_url)

    def opened(job):
        """In the console, which has the same views and loads Plotly only once."""
        visit.open("jobs", job["id"])
        visit.drawn()
        return visit

    grid = {"max_depth": [1, 2], "criterion": ["gini", "entropy"]}
    sweep = run(service, dataset, kind="sweep", learner={"name": "decision_tree", "grid": grid})
    assert opened(sweep).card("Scores over the grid").locator(".heatmap-label").count() == 4

    learners = [{"name": "majority"}, {"name": "naive_bayes"}]
    compared = run(service, dataset, kind="compare", learners=learners)
    verdict = result(service, compared, "comparison")["items"][0]["verdict"]
    expect(opened(compared).card("Is the difference more than luck?")).to_contain_text(verdict)

    batch = run(service, upload(service, table(seed=1)), kind="predict", model_id=job["model_id"])
    assert opened(batch).matrix() == result(service, batch, "confusion-matrix")["counts"]


def test_a_failed_jobs_report_says_why(service, dataset, opened):
    endless = {"learner": {"name": "random_forest"}, "evaluation": {"repeats": 2000}}
    failed = run(service, dataset, **endless, time_limit_seconds=0.01)
    expect(opened(failed).page.get_by_role("alert")).to_contain_text("ran past its limit")


def test_a_report_holds_no_support_vector_and_no_webhook(service, dataset):
    job = train(service, dataset, learner="svm")
    vector = get(service, f"/v1/models/{job['model_id']}/structure")["support_vectors"][0]
    html = service.get(f"/v1/jobs/{job['id']}/report").text
    assert str(vector["values"][1]) not in html
    assert '"webhook"' not in html


def test_a_report_outlives_its_dataset_and_model(service):
    dataset = upload(service, table())
    trained = train(service, dataset)
    clustered = run(service, dataset, kind="cluster", clusters=2, kernel="linear", scale=False)
    axes = result(service, clustered, "report", format="json")["scatter"]["axes"]
    assert [axis["name"] for axis in axes] == ["signal", "noise"]
    assert axes[0]["values"] == table()["signal"].tolist()
    for path in (f"/v1/datasets/{dataset['id']}", f"/v1/models/{trained['model_id']}"):
        assert service.delete(path).status_code == 204
    report = result(service, trained, "report", format="json")
    assert (report["dataset_name"], report["structure"]) == (None, None)
    assert report["evidence"]["metrics"] == result(service, trained, "metrics")
    assert result(service, clustered, "report", format="json")["scatter"]["axes"] == []


def test_a_huge_tree_is_cut_to_whole_levels(service):
    learner = {"name": "decision_tree", "params": {"pruning": "none", "min_samples_leaf": 1}}
    dataset = upload(service, table(n_rows=15_000))
    job = train(service, dataset, learner=learner, evaluation={"method": "none"})
    report = result(service, job, "report", format="json")
    kept = report["structure"]["nodes"]
    whole = get(service, f"/v1/models/{job['model_id']}/structure")["nodes"]
    assert report["structure_is_cut"]
    assert len(kept) <= 5000 < len(whole)
    depth = max(node["depth"] for node in kept)
    assert kept == [node for node in whole if node["depth"] <= depth]


def test_only_the_consoles_own_files_are_served(service):
    page = service.get("/")
    policy = set(page.headers["content-security-policy"].split("; "))
    assert {"default-src 'none'", "script-src 'self'", "connect-src 'self'"} <= policy
    assert service.get("/", headers={"if-none-match": page.headers["etag"]}).status_code == 304
    refusal(service.get("/console/%2e%2e/files.py"), 404)
