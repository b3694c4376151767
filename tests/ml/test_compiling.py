"""Where compiled code is kept."""

import numba
import pytest

from foldwise.ml.compiled import jit


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_kernel_is_cached_under_its_sources_hash_or_not_at_all(
    monkeypatch, tmp_path, is_writable
):
    root = tmp_path / "cache"
    if not is_writable:
        root.write_text("a file, where a folder should be")
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(root))
    monkeypatch.setattr(jit, "_cache_folder", jit._cache_folder.__wrapped__)
    compiled = jit.kernel(doubled)
    assert compiled(21) == 42
    kept = compiled.stats.cache_path
    assert kept.startswith(str(root)) if is_writable else kept is None
