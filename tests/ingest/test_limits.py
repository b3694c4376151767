"""Files that are empty, cut short, of another kind, or that inflate past a limit."""

import gzip
import random

import polars as pl
import pytest
from pydantic import ValidationError

from foldwise.contract.datasets import UploadOptions
from foldwise.contract.limits import Limits
from foldwise.errors import TooLarge
from tests.ingest.reading import parquet, read, refusal, workbook
from tests.ingest.test_formats import FORMATS, PACKERS

SMALL = Limits(max_upload_bytes=200_000, max_columns=50, max_cells=5_000)
ARFF = "@relation r\n" + "".join(f"@attribute a{n} real\n" for n in range(40)) + "@data\n"

TOO_LARGE = {
    **{name: (pack(b"1,2\n" * 60_000), "UPLOAD_BYTES") for name, pack in PACKERS.items()},
    "wide csv": ("a," * 60 + "y\n" + "1," * 60 + "x\n", "COLUMNS"),
    "long csv": ("a,y\n" + "1,x\n" * 2_501, "CELLS"),
    "short rows": (",".join(f"a{n}" for n in range(50)) + "\n" + "1\n" * 200, "CELLS"),
    "json keys": ("".join(f'{{"k{n}": 1}}\n' for n in range(60)), "COLUMNS"),
    "libsvm index": ("1 1:1 999999999:1\n", "COLUMNS"),
    "libsvm rows": ("1 1:1 40:1\n" * 200, "CELLS"),
    "sparse arff": (ARFF + "{}\n" * 200, "CELLS"),
    "parquet rows": (parquet(pl.DataFrame({"a": [0] * 6_000})), "CELLS"),
    "parquet lists": (parquet(pl.DataFrame({"a": [[0] * 6_000]})), "CELLS"),
    "parquet text": (parquet(pl.DataFrame({"a": ["x" * 300_000]})), "UPLOAD_BYTES"),
    "parquet repeats": (parquet(pl.DataFrame({"a": ["x" * 1_000] * 300})), "UPLOAD_BYTES"),
    "xlsx far cell": (workbook(lambda b: b.worksheets()[0].write(900, 9, 1), S=[[1]]), "CELLS"),
    "xlsx shared text": (workbook(S=[["x" * 30_000]] * 9), "UPLOAD_BYTES"),
}


@pytest.mark.parametrize(("content", "limit"), TOO_LARGE.values(), ids=TOO_LARGE)
def test_a_file_past_a_limit_is_refused_by_its_name(content: str | bytes, limit: str) -> None:
    error = refusal(content, limits=SMALL)
    assert isinstance(error, TooLarge)
    assert f"FOLDWISE_MAX_{limit}" in error.detail


def test_a_file_at_the_limits_is_read() -> None:
    content = ",".join(f"a{n}" for n in range(50)) + "\n" + ("1," * 49 + "1\n") * 100
    assert read(content, limits=SMALL).frame.shape == (100, 50)


def test_a_stray_cell_far_from_the_table_is_named() -> None:
    content = workbook(lambda book: book.worksheets()[0].write(900_000, 99, 1), S=[["a"], [1]])
    assert "row 900,001" in refusal(content).detail


@pytest.mark.parametrize(
    "content",
    ["", " \n\n", "\ufeff", "a,b\n", ",,\n,,\n", "[]", gzip.compress(b""), workbook(S=[])],
)
def test_a_file_without_rows_is_refused(content: str | bytes) -> None:
    assert refusal(content).code == "empty_file"


@pytest.mark.parametrize(
    "content",
    [FORMATS["xlsx"], FORMATS["parquet"], *(pack(FORMATS["csv"]) for pack in PACKERS.values())],
    ids=["xlsx", "parquet", *PACKERS],
)
def test_a_cut_binary_file_is_refused(content: bytes) -> None:
    assert refusal(content[:-9]).code == "unreadable_file"


@pytest.mark.parametrize(
    "content",
    [
        random.Random(0).randbytes(5_000),
        bytes(5_000),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        b"<!DOCTYPE html>\n<title>Sign in</title>\n",
    ],
    ids=["noise", "zeros", "png", "xls", "html"],
)
def test_another_kind_of_file_is_refused(content: bytes) -> None:
    assert refusal(content).code == "unsupported_format"


@pytest.mark.parametrize(
    "options", [{"encoding": "zlib"}, {"delimiter": ";;"}, {"delimiter": '"'}, {"type": ["a:int"]}]
)
def test_an_impossible_option_is_refused(options: dict) -> None:
    with pytest.raises(ValidationError):
        UploadOptions(**options)
