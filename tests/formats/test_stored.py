"""What any release stored opens, whole, in this one."""

import io
import json
import lzma
import pickle
from pathlib import Path

import numpy as np
import pytest

import foldwise
from foldwise.errors import InvalidInput
from foldwise.ml.model import FORMAT, unpickle_model
from tests.calls import answer, train
from tests.ml.engine import trained
from tests.tables import mixed_table

HERE = Path(__file__).parent
NAMES = sorted(path.name.removesuffix(".db.xz") for path in HERE.glob("*.db.xz"))


def assert_holds(now, then, where):
    """An answer may gain fields, and must keep those that it had."""
    if isinstance(then, dict):
        for key in then:
            assert_holds(now[key], then[key], f"{where}.{key}")
    elif isinstance(then, list):
        for place, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where}[{place}]")
    else:
        assert now == (pytest.approx(then, abs=1e-12) if isinstance(then, float) else then), where


def test_the_current_formats_are_recorded():
    schema = max(path.name[:4] for path in (HERE.parents[1] / "migrations/versions").glob("0*.py"))
    assert f"schema-{schema}-model-{FORMAT}" in NAMES


@pytest.mark.parametrize("name", NAMES)
def test_an_old_database_gives_its_old_answers_and_takes_new_jobs(on_sqlite, tmp_path, name):
    (tmp_path / "foldwise.db").write_bytes(lzma.decompress((HERE / f"{name}.db.xz").read_bytes()))
    answers = json.loads(lzma.decompress((HERE / f"{name}.json.xz").read_bytes()))
    client = on_sqlite.serve().client
    for method, path, body, then in answers:
        assert_holds(answer(client.request(method, path, json=body)), then, path)
    assert train(client, answers[0][-1]["id"], "y", "naive_bayes")["summary"]["value"] > 0.5


def test_a_model_from_a_newer_format_asks_for_an_upgrade():
    arrays = dict(np.load(io.BytesIO(trained(mixed_table(), "majority").to_bytes())))
    header = json.loads(arrays["_header"].tobytes()) | {"format": FORMAT + 1, "made_by": "9.9"}
    buffer = io.BytesIO()
    np.savez(buffer, **arrays | {"_header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(InvalidInput, match=r"9\.9.*Upgrade"):
        foldwise.load_model(buffer.getvalue())


def test_the_service_unpickles_nothing_but_a_model():
    assert unpickle_model(pickle.dumps(trained(mixed_table(), "majority"))).classes == ["no", "yes"]
    with pytest.raises(pickle.UnpicklingError, match="pathlib"):
        unpickle_model(pickle.dumps(Path("model")))
