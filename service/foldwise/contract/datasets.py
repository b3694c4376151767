"""Datasets: how a file is read, and what was found in it."""

import io
from datetime import datetime
from typing import Literal, get_args

from pydantic import Field, field_validator

from foldwise.contract.base import Label, Notice, Request, Response

ColumnType = Literal["numeric", "categorical", "datetime", "text", "identifier"]
Format = Literal["csv", "tsv", "xlsx", "parquet", "json", "jsonl", "arff", "libsvm"]
DecimalMark = Literal[".", ","]
Quote = Literal['"', "'", "none"]

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class ReadOptions(Request):
    """How a file is laid out. Whatever is left out is worked out from the file."""

    format: Format | None = Field(default=None, description="The format, once decompressed.")
    encoding: str | None = Field(default=None, description="Of a text file, such as `cp1250`.")
    delimiter: str | None = Field(
        default=None, description="One character, or `tab`, `space`, `comma` or `semicolon`."
    )
    quote: Quote | None = Field(default=None, description="What a cell is quoted with.")
    decimal: DecimalMark | None = Field(default=None, description="The decimal mark.")
    header: bool | None = Field(default=None, description="Whether a row names the columns.")
    skip_rows: int | None = Field(
        default=None, ge=0, le=10_000, description="Rows above the table, blank ones included."
    )
    header_rows: int | None = Field(
        default=None,
        ge=1,
        le=10,
        description="Rows that the header takes; the first has the names.",
    )
    skip_footer: int | None = Field(
        default=None, ge=0, le=10_000, description="Rows below the table, blank ones not counted."
    )
    sheet: str | None = Field(default=None, description="A sheet's name, or its number from 1.")
    day_first: bool | None = Field(default=None, description="Whether 03/04/2024 is in April.")

    def layout(self) -> ReadOptions:
        """These options alone, without those that a subclass adds."""
        return ReadOptions(**self.model_dump(include=set(ReadOptions.model_fields)))

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=name or "utf-8")
        except LookupError, ValueError:
            raise ValueError("not a known text encoding; try utf-8, utf-16 or cp1252") from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, text: str | None) -> str | None:
        if text is None:
            return None
        text = _DELIMITER_NAMES.get(text, text)
        if len(text) != 1 or text in "\"'\r\n\0\\":
            raise ValueError("give one character that is not a quote, a backslash or a line end")
        return text


class UploadOptions(ReadOptions):
    """How an upload is read. An ordinary file needs none of these."""

    name: str | None = Field(default=None, max_length=255, description="Default: the file's name.")
    type: list[str] = Field(default=[], description="`COLUMN:TYPE` sets a column's type.")
    missing: list[str] = Field(default=[], description="One more spelling of a missing value.")
    not_missing: list[str] = Field(
        default=[],
        description="A marker, such as `?`, that is a value; or a column whose markers are values.",
    )
    keep_case: list[str] = Field(default=[], description="A column where `Yes` and `yes` differ.")
    like: str | None = Field(
        default=None,
        description="Read the file as this dataset was read, or the training file of this model.",
    )

    @field_validator("type")
    @classmethod
    def _column_and_type(cls, entries: list[str]) -> list[str]:
        types = get_args(ColumnType)
        if not all(":" in entry and entry.rpartition(":")[2] in types for entry in entries):
            raise ValueError(f"write COLUMN:TYPE, where TYPE is one of {', '.join(types)}")
        return entries


class ReadAs(Response):
    """How the file was read. What does not apply to its format is null."""

    format: Format = Field(description="The format, once decompressed.")
    compression: str | None = Field(default=None, description="`gzip`, `zip`, `bzip2` or `xz`.")
    encoding: str | None = Field(default=None, description="The text encoding.")
    delimiter: str | None = Field(default=None, description="What separates the cells.")
    quote: Quote | None = Field(default=None, description="What a cell is quoted with.")
    decimal: DecimalMark = Field(default=".", description="The decimal mark of most columns.")
    header: bool | None = Field(default=None, description="Whether a row named the columns.")
    skip_rows: int | None = Field(default=None, description="Rows above the table.")
    header_rows: int | None = Field(default=None, description="Rows that the header takes.")
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")
    day_first: bool | None = Field(default=None, description="Whether 03/04/2024 is in April.")


class Histogram(Response):
    """Rows in bins of equal width."""

    edges: list[float] = Field(description="One more than the counts; the last bin is closed.")
    counts: list[int] = Field(description="Rows in each bin.")


class ValueCount(Response):
    """One value of a column."""

    value: Label = Field(description="The value.")
    count: int = Field(description="Rows that hold it.")


class Column(Response):
    """A column's type and profile."""

    name: str = Field(description="Trimmed, and unique in the dataset.")
    type: ColumnType = Field(description="Text and identifiers are not features by default.")
    type_reason: str = Field(description="Why it has this type.")
    n_missing: int = Field(description="Rows without a value.")
    n_distinct: int = Field(description="Different values, not counting the missing one.")
    min: float | None = Field(default=None, description="Of a numeric column.")
    max: float | None = Field(default=None, description="Of a numeric column.")
    mean: float | None = Field(default=None, description="Of a numeric column.")
    histogram: Histogram | None = Field(default=None, description="Of a numeric column.")
    earliest: datetime | None = Field(default=None, description="Of a datetime column.")
    latest: datetime | None = Field(default=None, description="Of a datetime column.")
    top_values: list[ValueCount] | None = Field(
        default=None, description="The commonest values of a categorical column."
    )


class Dataset(Response):
    """An uploaded table. It never changes."""

    id: str = Field(description="For jobs to name.")
    name: str = Field(description="The `name` option, or the file's name.")
    n_rows: int = Field(description="Rows, without the header and blank rows.")
    columns: list[Column] = Field(description="In the file's order.")
    read_as: ReadAs = Field(description="How the file was read.")
    warnings: list[Notice] = Field(description="What was decided on the way, to be checked.")
    created_at: datetime = Field(description="When it was uploaded.")
