import subprocess
import sys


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
