import subprocess
import sys

import numba
import numpy as np

from leafturn.follower.dtw.cursor import choose_cursor
from leafturn.follower.dtw.shifts import _chain
from leafturn.follower.position import warm_up, warm_up_all_but_step
from leafturn.follower.search.search import warm_up_search
from leafturn.models.compiling import TRIED, kernel


def test_compiled_code_that_is_cut_off_or_stale_is_made_again(tmp_path):
    (tmp_path / "factor.py").write_text("FACTOR = 2")
    (tmp_path / "twice.py").write_text(
        "from factor import FACTOR\nfrom leafturn.models.compiling import compiled\n"
        "@compiled()\ndef twice(x): return FACTOR * x\n"
        "print(twice(21), len(twice.stats.cache_hits))"
    )

    def run():
        return subprocess.run([sys.executable, "twice.py"], capture_output=True, text=True, check=True).stdout

    assert run() == "42 0\n"
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert (run(), run()) == ("42 0\n", "42 1\n")
    (tmp_path / "factor.py").write_text("FACTOR = 10")
    assert run() == "210 0\n"


def test_a_later_numba_is_used_through_its_public_parts_alone(tmp_path):
    (tmp_path / "later.py").write_text(
        """if True:
        import sys, numba, numpy
        numba.__version__ = "1.0.0"
        sys.modules["leafturn.models.numba_tuning"] = None  # importing it would raise
        import leafturn
        from leafturn.models.compiling import compiled, kernel
        leafturn.Follower

        @kernel
        def first(values): return values[0]

        @compiled()
        def twice(values): return 2 * first(values)

        print(twice(numpy.array([21])), len(twice.stats.cache_hits), "_nrt" in first.targetoptions)
        """
    )
    runs = [subprocess.check_output([sys.executable, "later.py"], text=True) for _ in range(2)]
    assert runs == ["42 0 False\n", "42 1 False\n"]


def test_a_kernel_is_compiled_once_for_all_whole_numbers_and_constants():
    @kernel
    def scaled(number, twice):
        return 2 * number if twice else number

    @numba.njit
    def total(numbers):
        return scaled(numbers[0], True) + scaled(3, False) + scaled(len(numbers), True)

    assert total(np.array([-7], np.int8)) == -9
    assert len(scaled.signatures) == 1 or not TRIED


def test_what_another_process_compiles_for_the_follower_is_what_it_uses():
    warm_up_all_but_step()
    ahead = [list(function.signatures) for function in (choose_cursor, _chain)]
    warm_up()
    assert [function.signatures for function in (choose_cursor, _chain)] == ahead
    assert [len(signatures) for signatures in ahead] == [1, 1]


def test_following_and_searching_load_no_scipy_linalg_whose_threads_would_spin():
    code = """if True:
        import sys
        from leafturn.follower.position import warm_up
        from leafturn.follower.search.search import warm_up_search
        warm_up(), warm_up_search()
        print("scipy.linalg" in sys.modules)
    """
    warm_up(), warm_up_search()  # compiling does load it
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
