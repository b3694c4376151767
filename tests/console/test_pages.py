import json
import pickle
import shlex

import polars as pl
from playwright.sync_api import expect

from tests.calls import current, get, predict, result, submit, train, upload
from tests.tables import mixed_table


def shown_job(visit, service):
    expect(visit.page.locator("h1")).not_to_have_text("New job")
    return get(service, f"/v1/jobs/{visit.page.url.rpartition('/')[2]}")


def test_a_dropped_file_leads_to_a_prediction(service, visitor):
    rows = [f"{n % 17};{'abc'[n % 3]};{'yes' if n % 17 + n % 5 > 10 else 'no'}" for n in range(90)]
    visit = visitor(service.base_url)
    visit.drop("orders.csv", "\n".join(["size;shop;returned", *rows]))
    expect(visit.card("How it was read")).to_contain_text("semicolon")

    visit.press("Train or compare")
    visit.field("Learner").select_option("Naive Bayes")
    visit.press("Start")
    expect(visit.card("Score")).to_be_visible()
    job = shown_job(visit, service)
    assert (job["request"]["target"], job["request"]["learner"]["name"]) == (
        "returned",
        "naive_bayes",
    )
    expect(visit.card("Score")).to_contain_text(f"{job['summary']['value']:.3f}")
    own = result(service, job, "confusion-matrix")["counts"]
    assert visit.matrix() == own
    visit.field("Threshold").fill("0.9")
    assert (
        own != visit.matrix() == result(service, job, "confusion-matrix", threshold=0.9)["counts"]
    )
    visit.drawn()

    visit.press("Use the model")
    for size, label in [("0", "no"), ("16", "yes")]:
        visit.field("size").fill(size)
        visit.press("Predict")
        expect(visit.page.locator("output")).to_have_text(label)
    expect(visit.card("Answer")).to_contain_text("Why")
    visit.drawn()
    visit.field("Alias").fill("returns")
    visit.press("Set alias")
    expect(visit.card("Aliases").locator(".badge")).to_have_text("returns")
    assert get(service, "/v1/aliases/returns")["model_id"] == job["model_id"]
    model = pickle.loads(visit.download("Download pickle"))
    row = {"size": 16, "shop": "a"}
    expected = predict(service, job, rows=[row])["predictions"]
    assert list(model.predict(pl.DataFrame([row]))) == expected


def test_a_file_is_read_again_with_other_options(service, visitor):
    visit = visitor(service.base_url)
    visit.drop("codes.csv", "zip,y\n" + "10115,a\n20095,b\n" * 5)
    expect(visit.card("Columns")).to_contain_text("numeric")
    visit.press("Read it again with other options")
    visit.field("Type").fill("zip:categorical")
    visit.press("Read again")
    expect(visit.card("Columns").locator(".badge")).to_have_text(["categorical", "categorical"])


def test_the_form_sends_what_its_curl_call_shows(service, visitor):
    dataset = upload(service, {"x": range(40), "it's $(y)": ["a", "b'c"] * 20})
    visit = visitor(service.base_url)
    visit.open("datasets", dataset["id"], "new")
    visit.page.get_by_role("radio", name="Sweep").press("Space")
    visit.field("Learner").select_option("Nearest neighbours")
    visit.field("k").fill("1, 3")
    for section in ("More options", "Evaluation", "Weights and costs"):
        visit.press(section)
    visit.field("Evaluation method").first.select_option("Holdout")
    visit.field("Train fraction").fill("7")
    visit.press("Start")
    expect(visit.page.get_by_role("alert")).to_contain_text("train_fraction")
    visit.excuse(422)

    visit.field("Train fraction").fill("0.6")
    visit.field("Weights").select_option("For each class")
    visit.field("b'c").first.fill("2")
    shown = json.loads(shlex.split(visit.page.locator(".curl").inner_text())[-1])
    with visit.page.expect_request(lambda request: request.method == "POST") as sent:
        visit.press("Start")
    assert sent.value.post_data_json == shown
    assert (shown["target"], shown["class_weight"]) == ("it's $(y)", {"b'c": 2})
    assert shown["evaluation"] == {"method": "holdout", "train_fraction": 0.6}
    assert shown["learner"]["grid"]["k"] == [1, 3]
    expect(visit.card("Ranking")).to_contain_text("k = 3")
    visit.drawn()


def test_a_running_job_shows_its_progress_and_can_be_cancelled(service, visitor):
    dataset = upload(service, mixed_table())
    visit = visitor(service.base_url)
    job = submit(service, dataset, learner="random_forest", evaluation={"repeats": 2000})
    visit.open("jobs", job["id"])
    progress = visit.card("Progress").locator("p")
    expect(progress).to_contain_text("Training")
    expect(progress).not_to_have_text(progress.inner_text())
    visit.press("Cancel")
    expect(visit.card("The job was cancelled")).to_be_visible()
    assert current(service, job)["status"] == "cancelled"


def test_every_learners_structure_and_explanation_can_be_shown(service, visitor):
    dataset = upload(service, mixed_table())
    visit = visitor(service.base_url)
    visit.page.set_viewport_size({"width": 380, "height": 700})
    for learner in get(service, "/v1/learners")["items"]:
        job = train(service, dataset, learner=learner["name"], evaluation={"method": "none"})
        visit.open("jobs", job["id"])
        inside = visit.page.locator("[aria-label=Tree], [aria-label=Rules], [aria-label^=Inside]")
        assert inside.locator("td, .verdict").count(), learner["name"]
        assert visit.page.evaluate("document.documentElement.scrollWidth") == 380
        visit.open("models", job["model_id"])
        visit.press("Predict")
        visit.page.locator("output, .failure").wait_for()
        assert visit.page.locator(".failure").all_text_contents() == []
