from contextlib import closing

from foldwise.worker.children import Children
from tests.servers import eventually


def test_what_one_job_leaves_in_a_child_is_not_held_against_the_next():
    with closing(Children(n_threads=1)) as children:
        used = children.take(allowed_mb=10_000)
        eventually(lambda: used.memory_mb > 10)
        children.give_back(used)
        assert children.take(allowed_mb=10_000) is used
        children.give_back(used)
        fresh = children.take(allowed_mb=10)
        assert (fresh.is_alive, used.is_alive) == (True, False)
        fresh.kill()
