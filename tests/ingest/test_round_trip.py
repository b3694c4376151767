"""Random tables, written in random dialects and formats, read back as they were."""

import csv
import io
import json
import random
from datetime import datetime, timedelta

import polars as pl
import pytest

from tests.ingest.reading import parquet, read, values, workbook

WORDS = ["red", "New York", "a, b", "x;y", 'say "hi"', "it's", "two\nlines", "Zürich", "a|b", "NA"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y-%m-%d %H:%M:%S"]


def random_table(rng: random.Random) -> dict[str, list]:
    n_rows = rng.choice([3, 8, 40, 300])
    words = ["blue", *rng.sample(WORDS, 3)]
    makers = {
        "count": (7, lambda: rng.randint(-50, 5) ** 3),
        "net size": (2.25, lambda: round(rng.uniform(-9_000, 90_000), rng.randint(1, 4))),
        "colour": ("blue", lambda: rng.choice(words)),
        "day": (
            datetime(2020, 1, 25),
            lambda: datetime(2001, 1, 1) + timedelta(rng.randrange(9_000)),
        ),
    }
    table = {}
    for index in range(rng.randint(1, 6)):
        name = rng.choice(list(makers))
        telling, make = makers[name]
        cells = [telling, *(None if rng.random() < 0.1 else make() for _ in range(n_rows - 1))]
        rng.shuffle(cells)
        table[f"{name} {index}"] = cells
    # A fraction shows the decimal mark, which whole numbers with thousands marks leave open.
    table["share"] = [rng.randint(1, 99) / 100 for _ in range(n_rows)]
    return table | {"class": [rng.choice(["good", "bad"]) for _ in range(n_rows)]}


def delimited(table: dict[str, list], rng: random.Random) -> bytes:
    delimiter, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    marks = str.maketrans(*rng.choice([(",.", ",."), (",.", ".,"), (",.", "\xa0,")]))
    number, dates = rng.choice(["{}", "{:,}"]), rng.choice(DATES)
    gap, padding = rng.choice(["", "?", "#N/A"]), rng.choice(["", "", " "])

    def written(cell: object) -> str:
        if isinstance(cell, datetime):
            return cell.strftime(dates)
        if isinstance(cell, int | float):
            return number.format(cell).translate(marks)
        return gap if cell is None else f"{cell}{padding}"

    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n", quoting=quoting)
    margin = [""] * rng.choice([0, 0, 1])
    writer.writerows(rng.choice([[], [], [["Survey of 2024"], []]]))
    writer.writerow([*table, *margin])
    for row in zip(*table.values(), strict=True):
        writer.writerow([*map(written, row), *margin])
    text = out.getvalue().removesuffix("\n").replace("\n", end) + end * rng.randint(0, 2)
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(250))
def test_any_dialect_reads_back(seed: int) -> None:
    rng = random.Random(seed)
    table = random_table(rng)
    assert values(read(delimited(table, rng))) == table


@pytest.mark.parametrize("seed", range(15))
def test_every_format_gives_the_same_dataset(seed: int) -> None:
    rng = random.Random(seed)
    table = random_table(rng)
    frame = pl.DataFrame(table, strict=False)
    expected = read(frame.write_csv())
    for content in (
        parquet(frame),
        json.dumps(frame.to_dicts(), default=str),
        workbook(S=[frame.columns, *frame.rows()]),
    ):
        found = read(content)
        assert found.frame.equals(expected.frame)
        assert found.columns == expected.columns
