"""Names and labels stay text, in a terminal and in a spreadsheet."""

import csv
import io
import os
import re
import subprocess

import polars as pl
import pytest
from rich.cells import cell_len

from foldwise.cli.screen import Screen
from tests.servers import FOLDWISE
from tests.tables import mixed_table

LABELS = ["[red]a[/red]", "\x1b[2Jb", "=1+1", 'a"b,c', "d\u202ee", "-1", "@f\x9b"]
TARGET, COLUMN = "=y\u202e[/]", "\x1b[31m[b]colour\u2066"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    table = mixed_table(140, LABELS).with_columns(key=pl.col("y"), colour=pl.col("y").reverse())
    path = tmp_path_factory.mktemp("hostile") / "[i]table.csv"
    table.rename({"y": TARGET, "colour": COLUMN}).write_csv(path)
    return path


@pytest.fixture(scope="module")
def job(as_json, hostile):
    options = "-t", TARGET, "-l", "naive_bayes", "--id-column", "key", "--name", "\x1b[5m[u]job"
    return as_json("train", hostile, *options)["job"]


def controls(text):
    return {one for one in text if not one.isprintable()} - {"\n"}


def test_no_command_prints_a_control_character_or_eats_markup(foldwise, hostile, job):
    model, dataset = job["model_id"], job["request"]["dataset_id"]
    for command, shown in [
        (["jobs", "show", job["id"]], [r"\x1b[2Jb", "[red]a[/red]", r"d\u202ee"]),
        (["jobs"], [r"\x1b[5m[u]job"]),
        (["models"], [r"=y\u202e[/]"]),
        (["models", "show", model], [r"[b]colour\u2066", "[red]a[/red]"]),
        (["models", "show", model, "--structure"], ["[b]colour"]),
        (["datasets"], ["[i]table.csv"]),
        (["datasets", "show", dataset], [r"[b]colour\u2066"]),
        (["datasets", "upload", hostile], [r"\x1b[31m[b]colour"]),
        (["compare", hostile, "-t", TARGET, "-l", "majority", "-l", "naive_bayes"], ["[i]table"]),
        (["predict", hostile, "-m", model, "--json"], [r"\u001b[2Jb"]),
        (["jobs", "show", job["id"], "--json"], [r"@f\u009b"]),
    ]:
        printed = foldwise(*command).output
        assert not controls(printed), command
        assert [text for text in shown if text not in printed] == [], printed
    narrow = foldwise("jobs", "show", job["id"], COLUMNS="34").output
    assert "commonest mistakes" in narrow
    assert not controls(narrow + foldwise("train", hostile, "-t", "\x1b[H", exit_code=1).output)


def test_a_csv_holds_no_formula_and_spells_cells_as_a_download_does(foldwise, hostile, job):
    def read(*command):
        return list(csv.DictReader(io.StringIO(foldwise(*command).stdout_bytes.decode())))

    rows = read("predict", hostile, "-m", job["model_id"], "--id-column", "key")
    download = read("jobs", "predictions", job["id"])
    guarded = {"=1+1": "'=1+1", "@f\x9b": "'@f\x9b"}
    expected = [guarded.get(label, label) for label in pl.read_csv(hostile.read_bytes())["key"]]
    assert [row["id"] for row in rows] == [row["id"] for row in download] == expected
    assert {row["label"] for row in rows} == set(expected)
    assert rows[0].keys() <= download[0].keys()


def test_a_csv_that_goes_to_a_terminal_is_escaped(service_url, hostile, job):
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [FOLDWISE, "predict", "-", "-m", job["model_id"]]
    two_rows = b"".join(hostile.read_bytes().splitlines(keepends=True)[:3])
    environment = os.environ | {"FOLDWISE_URL": service_url}
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as terminal:
        subprocess.run(command, input=two_rows, stdout=terminal, env=environment, check=True)
        printed = screen.read(4096).decode()
    assert r"probability_\x1b[2Jb" in printed
    assert controls(printed) == {"\r"}


@pytest.mark.parametrize("width", [24, 40, 200])
def test_wide_and_long_text_keeps_a_table_aligned(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    rows = [("顧客" * 40 + "甲", 1), ("e\u0301\tb\nc", 22), ("x" * 300 + "z", 333)]
    Screen().table(("name", "rows"), rows, "tn")
    lines = capsys.readouterr().out.splitlines()
    [shared_width] = set(map(cell_len, lines))
    assert shared_width <= width
    assert len(lines) == 4
    assert re.search("….*甲", lines[1])
