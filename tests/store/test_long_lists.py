"""A page costs the same however many jobs are stored. The cost is counted in SQLite's steps.

Two filters at once may walk all that one of them matches, in an index. `benchmarks.lists` times it.
"""

from sqlalchemy import event, update

from foldwise.contract.jobs import JobFilter, read_request
from foldwise.operations import jobs
from foldwise.operations.service import open_service
from foldwise.settings import Settings
from foldwise.store import queue, tables
from tests.store.test_queue import add

REQUEST = {"dataset_id": "ds_example", "target": "species", "learner": {"name": "majority"}}
FILTERS = [
    {},
    {"status": "queued"},
    {"status": "failed"},
    {"kind": "sweep"},
    {"dataset_id": "ds_absent"},
]


def costs(service, prefix, n_more):
    """Those of each filter's first page, and of a claim, once each workspace has more jobs."""
    database, steps, found = service.database, [], {}
    for workspace in ("default", "other"):
        add(database, *(f"{prefix}{workspace}{at}" for at in range(n_more)), workspace=workspace)
    with database.write() as connection:
        request = read_request(REQUEST).model_dump_json()
        connection.execute(update(tables.jobs).values(request=request))

    def count_steps(connection, *_):
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)

    event.listen(database.engine, "before_cursor_execute", count_steps)
    for wanted in FILTERS:
        steps.clear()
        jobs.list_all(service.within("default"), JobFilter(limit=5, **wanted))
        found[str(wanted)] = len(steps)
    steps.clear()
    with database.write() as connection:
        queue.claim(connection, 60)
    found["claim"] = len(steps)
    event.remove(database.engine, "before_cursor_execute", count_steps)
    database.engine.dispose()
    return found


def test_a_page_and_a_claim_cost_no_more_with_a_hundred_times_the_jobs(tmp_path):
    with open_service(Settings(database_url=f"sqlite:///{tmp_path / 'db'}")) as service:
        few, many = costs(service, "a", 10), costs(service, "b", 1000)
    # A walk would take several steps for each of 1,000 jobs. A look-up varies by some tens.
    assert {name: cost for name, cost in many.items() if not 0 < cost < few[name] + 200} == {}
