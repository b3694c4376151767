"""Exit codes and messages, and what only a real process can show."""

import os
import re
import signal
import subprocess
import sys

import pytest

from tests.client.proxy import Proxy, Reply, closed_port
from tests.servers import FOLDWISE, PATIENCE, Process

LONG_JOB = "-t y -l naive_bayes --repeats 100 --grid alpha=" + ",".join(map(str, range(1, 50)))


@pytest.mark.parametrize(
    ("command", "exit_code", "code", "cause"),
    [
        ("train TABLE -t Y!", 1, "unknown_column", "Did you mean 'y'"),
        ("train absent.csv -t y", 1, "file_error", "'absent.csv': No such file"),
        ("jobs submit @absent.json", 1, "file_error", "absent.json"),
        (f"train TABLE {LONG_JOB} --set time_limit_seconds=0.01", 4, "time_limit", "failed"),
        ("predict TABLE -m absent", 6, "model_not_found", "'absent'"),
    ],
)
def test_a_failure_is_one_line_a_code_and_an_exit_code(
    foldwise, table, command, exit_code, code, cause
):
    arguments = [table if one == "TABLE" else one for one in command.split()]
    ran = foldwise(*arguments, "--json", exit_code=exit_code)
    assert ran.stdout.startswith(f'{{"error":{{"code":"{code}"')
    assert re.fullmatch(f"foldwise: .*{cause}.*", ran.stderr.splitlines()[-1])


@pytest.mark.parametrize(
    "command",
    [
        "train a.csv",
        "train a.csv -t y -p alpha",
        "train a.csv -t y --request [",
        "train ds_example -t species --delimiter tab",
        "compare a.csv",
        "predict a.csv -m m --explain",
        "models alias live m --delete",
    ],
)
def test_wrong_usage_exits_with_2(foldwise, command):
    assert foldwise(*command.split(), exit_code=2).stdout == ""


def test_no_service_is_said_plainly(foldwise):
    with closed_port() as url:
        [line] = foldwise("jobs", FOLDWISE_URL=url, exit_code=3).output.splitlines()
    assert f"No service answers at {url}" in line
    assert "foldwise serve" in line


def test_a_key_must_be_known_and_allow_the_command(foldwise, on_sqlite):
    url = str(on_sqlite.serve("--no-worker").client.base_url)
    database = {"FOLDWISE_DATABASE_URL": on_sqlite.database_url}
    key = foldwise("keys", "create", "reader", "--role", "read", **database).stdout.strip()
    service = {"FOLDWISE_URL": url, "FOLDWISE_API_KEY": key}
    assert foldwise("jobs", **service).stdout == "No jobs.\n"
    assert (
        "write" in foldwise("train", "ds_example", "-t", "species", exit_code=5, **service).stderr
    )
    assert "FOLDWISE_API_KEY" in foldwise("jobs", FOLDWISE_URL=url, exit_code=5).stderr


def test_another_program_at_the_url_is_not_taken_for_the_service(foldwise, service_url):
    with Proxy(service_url) as proxy:
        proxy.faults.append(Reply(200))
        assert "Check the URL" in foldwise("models", FOLDWISE_URL=proxy.url, exit_code=3).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_leaves_the_job_and_says_how_to_stop_it(foldwise, service_url, table, tmp_path):
    training = Process(tmp_path, ["train", table, *LONG_JOB.split()], url=service_url)
    training.await_log(r"\d/\d")
    training.send_signal(signal.SIGINT)
    assert training.exit_code() == 130
    command = re.search(r"`foldwise (jobs cancel \w+)`", training.log)[1].split()
    assert foldwise(*command).stdout.endswith("is cancelled.\n")
    assert "(cancelled)" in foldwise("jobs", "show", command[-1]).stdout
    foldwise("jobs", "show", command[-1], "--wait", exit_code=4)


def imported_by(*arguments, **environment):
    variables = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"} | environment
    ran = subprocess.run(
        [FOLDWISE, *map(str, arguments)], env=variables, capture_output=True, text=True, check=True
    )
    return set(re.findall(r"\| +(foldwise\.\w+|\w+)", ran.stderr))


def test_commands_load_neither_the_server_nor_the_training_stack(service_url, trained, table):
    heavy = {"fastapi", "numba", "numpy", "polars", "sklearn", "sqlalchemy", "uvicorn"}
    heavy |= {f"foldwise.{name}" for name in ("api", "ingest", "ml", "store", "worker")}
    for_help = imported_by("--help", FOLDWISE_URL=service_url)
    assert for_help & (heavy | {"httpx", "pydantic", "typer"}) == {"typer"}
    model = trained["job"]["model_id"]
    for command in (["train", table, "-t", "y", "-l", "majority"], ["predict", table, "-m", model]):
        assert imported_by(*command, FOLDWISE_URL=service_url) & (heavy | {"httpx"}) == {"httpx"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_reader_that_leaves_early_causes_no_traceback(service_url, trained, table):
    command = [FOLDWISE, "predict", table, "-m", trained["job"]["model_id"]]
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | {"FOLDWISE_URL": service_url}, **pipes) as ran:
        ran.stdout.close()
        assert (ran.stderr.read(), ran.wait(PATIENCE)) == (b"", 141)
