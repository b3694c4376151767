"""The public sets in the data folder, and seeded tables that nothing was tuned on."""

import gzip
import json
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder


@dataclass(frozen=True)
class DataSet:
    path: Path
    target: str
    left_out: list[str] = field(default_factory=list)
    weka: dict[str, Any] = field(default_factory=dict)

    def text(self) -> bytes:
        data = self.path.read_bytes()
        return gzip.decompress(data) if self.path.suffix == ".gz" else data

    def frame(self) -> pl.DataFrame:
        return self._frame

    @cached_property
    def _frame(self) -> pl.DataFrame:
        return pl.read_csv(self.text(), infer_schema_length=None).drop(self.left_out)

    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """As scikit-learn's trees take them fastest: float32 codes, with no NaN to route."""
        frame = self.frame().with_columns(pl.col(pl.String).rank("dense").fill_null(0))
        values = frame.drop(self.target).fill_null(strategy="mean").to_numpy()
        return np.ascontiguousarray(values, np.float32), frame[self.target].to_numpy()

    def categorical(self) -> list[int]:
        """The places in `arrays` of the columns of text."""
        types = self.frame().drop(self.target).dtypes
        return [place for place, dtype in enumerate(types) if dtype == pl.String]

    def points(self, sparse_below: float = 0) -> tuple[Any, np.ndarray]:
        """Standardised numbers and one-hot categories: CSR if under this share is not zero."""
        (values, labels), categorical = self.arrays(), self.categorical()
        numbers = np.delete(values, categorical, axis=1).astype(np.float64)
        numbers = (numbers - numbers.mean(axis=0)) / np.maximum(numbers.std(axis=0), 1e-300)
        hot = [OneHotEncoder().fit_transform(values[:, [place]]) for place in categorical]
        points = sparse.hstack([sparse.csr_array(numbers), *hot], format="csr")
        is_sparse = points.nnz < sparse_below * np.prod(points.shape)
        return points if is_sparse else points.toarray(), labels


class DataFolder:
    def __init__(self, folder: Path) -> None:
        self.public = {
            name: DataSet(
                folder / entry["file"],
                entry["target"],
                entry.get("id_or_text_columns", []),
                entry.get("weka", {}),
            )
            for name, entry in json.loads((folder / "index.json").read_text())["sets"].items()
        }
        self._scratch = tempfile.TemporaryDirectory()

    def __getitem__(self, name: str) -> DataSet:
        """A public set, or `seeded-ROWS`, or `seeded-ROWS-CATEGORIES`."""
        if name in self.public:
            return self.public[name]
        sizes = map(int, name.removeprefix("seeded-").split("-"))
        return DataSet(self.write(name, _seeded(*sizes).encode()), "y")

    def write(self, name: str, data: bytes) -> Path:
        path = Path(self._scratch.name, f"{name}.csv")
        path.write_bytes(data)
        return path


def _seeded(n_rows: int, most_categories: int = 500) -> str:
    """Eight continuous and four categorical columns, and three noisy classes."""
    random = np.random.default_rng(n_rows)
    numbers = random.normal(size=(n_rows, 8)).round(5)
    sizes = (3, 7, 30, most_categories)
    codes = [random.integers(size, size=n_rows) for size in sizes]
    scores = numbers[:, :5] @ random.normal(size=(5, 3)) + random.normal(size=(n_rows, 3))
    scores += sum(
        random.normal(size=(size, 3))[code] for size, code in zip(sizes, codes, strict=True)
    )
    columns = {f"x{index}": column for index, column in enumerate(numbers.T)}
    columns |= {f"c{index}": "k" + pl.Series(code).cast(str) for index, code in enumerate(codes)}
    return pl.DataFrame(columns | {"y": scores.argmax(axis=1)}).write_csv()
