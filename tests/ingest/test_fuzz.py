"""Damaged files are read or refused cleanly. FUZZ_ROUNDS sets a longer run."""

import io
import json
import os
import random
import zipfile

import polars as pl
import pytest

from foldwise.cells.coder import code_column
from foldwise.errors import FoldwiseError
from tests.ingest.reading import parquet, raw_cells, read, workbook
from tests.ingest.test_formats import PACKERS, zipped

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "100"))
CSV = b'Title\n\nid,n,day,t,y\n1,"1,200.5",03/04/2024,"a ""b""",x\n2,NA,25/04/2024,c,z\n3,7%,,d,x\n'
SEEDS = {
    "csv": CSV,
    "tsv": b"1,5\t2\tx\r\n2,5\t007\tz\r\n3\t4\tx\r\nTotal\t13\t\r\n",
    "json": b'[{"a": 1, "b": {"c": [1], "d": true}}, {"a": 2.5, "b": null, "e": "2024-01-02"}]',
    "wrapped json": b'{"columns": ["a", "y"], "data": [[1, "x"], [2, "z"]], "k": {"0": {"a": 1}}}',
    "arff": b"@relation r\n@attribute a real\n@attribute 'b c' {x,'y z'}\n"
    b"@attribute d date 'yyyy-MM-dd'\n@data\n1,x,2024-01-02\n{0 2, 1 'y z'}\n?,?,?\n",
    "libsvm": b"+1 qid:3 1:0.5 3:2\n-1 qid:3 2:1e3 # note\n",
    "xlsx": workbook(S=[["a", "y"], [1.5, "x"], [True, "z"]]),
    "parquet": parquet(pl.DataFrame({"a": [1.5, None], "y": ["x", "z"], "s": [{"k": [1]}] * 2})),
    "zip": PACKERS["zip"](CSV),
}
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'%,-.:;?[\\]{}|09e#\xff"),
    *(b"1e999", b"9" * 30, b"NaN", b"\\ud800", b"\xef\xbb\xbf", b"sep=", b"\xc2\xb2", b"[[]]"),
]


def mutated(content: bytes, rng: random.Random) -> bytes:
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4, 10])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(content))
        span = rng.choice([0, 1, 1, 3, 20])
        options = [rng.choice(PIECES), b"", content[other : other + 12], rng.randbytes(span)]
        data[at : at + span] = rng.choice(options)
    return bytes(data)


def mutated_inside(content: bytes, rng: random.Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice([name for name in files if name.startswith("xl/") and "theme" not in name])
    return zipped(files | {name: mutated(files[name], rng)})


@pytest.mark.parametrize("kind", SEEDS)
def test_a_damaged_file_is_read_whole_or_refused(kind: str) -> None:
    original = read(SEEDS[kind])
    rng = random.Random(kind)
    for _ in range(ROUNDS):
        content = (mutated_inside if kind == "xlsx" else mutated)(SEEDS[kind], rng)
        try:
            assert len(set(map(len, raw_cells(content, original).values()))) == 1
            table = read(content, like=rng.choice([None, None, original]))
        except FoldwiseError as error:
            error.detail.encode()
            continue
        stored = pl.read_parquet(table.to_parquet(), columns=table.frame.columns)
        assert stored.shape == (table.frame.height, len(table.reading.rules))
        for column, cells in zip(table.columns, stored, strict=True):
            json.dumps(column.model_dump(mode="json"), allow_nan=False)
            rule = table.reading.rules[column.name]
            coder, _ = code_column(column.name, cells, rule, "categorical")
            assert len(coder.labels()) == column.n_distinct
