"""The project's own rules: imports run one way, every package ships, and the manual's examples work."""

import ast
import doctest
import inspect
import json
import shutil
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path

import pytest

import leafturn

ROOT = Path(__file__).parent.parent
LAYERS = ["ui", "offline", "follower", "models"]
FORBIDDEN = {
    "ui": set(),
    "offline": {"pygame", "tqdm", "sounddevice", "rtmidi", "leafturn.follower.sources"},
    "follower": {"pygame", "tqdm"},
    "models": {"pygame", "tqdm", "sounddevice", "rtmidi", "mido"},
}


def package_of(path):
    return ".".join(["leafturn", *path.relative_to(ROOT).parent.parts])


def module_of(path):
    return package_of(path) if path.stem == "__init__" else f"{package_of(path)}.{path.stem}"


MODULES = {module_of(path): path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}


def imports(path):
    """Every name that a file imports, inside functions and for type checkers too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package_of(path))
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    forbidden = FORBIDDEN[layer] | {f"leafturn.{above}" for above in LAYERS[: LAYERS.index(layer)]}
    forbidden |= {f"leafturn.{name}" for name in leafturn.__all__}  # these would lead anywhere
    found = [(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imports(path)]
    assert found
    assert [pair for pair in found if any(f"{pair[1]}.".startswith(f"{name}.") for name in forbidden)] == []


def test_imports_make_no_circle():
    graph = {
        module: {name if name in MODULES else name.rpartition(".")[0] for name in imports(path)} & MODULES.keys()
        for module, path in MODULES.items()
    }
    order = list(TopologicalSorter(graph).static_order())  # raises CycleError, which names the circle
    assert order.index("leafturn.models.sheet") < order.index("leafturn.follower.position")


def test_the_public_names_are_there_and_documented():
    assert leafturn.__version__ == version("leafturn")
    for name in leafturn.__all__:
        public = getattr(leafturn, name)
        assert public.__doc__ and not public.__doc__.startswith(f"{name}("), name
        if inspect.isfunction(public):
            assert all(f"{parameter}:" in public.__doc__ for parameter in inspect.signature(public).parameters), name
            assert "Returns:" in public.__doc__ or "Yields:" in public.__doc__, name


def test_using_the_api_changes_no_setting_of_the_program(page, demo_midi):
    page.save("page.png")
    code = """if True:
        import gc, os, signal, sys, warnings
        import cv2, matplotlib, numba, numpy, scipy.ndimage, scipy.sparse, scipy.special, torch
        from PIL import Image
        Image.init()

        def settings():
            return (
                dict(os.environ), list(warnings.filters), gc.get_threshold(), signal.getsignal(signal.SIGINT),
                Image.MAX_IMAGE_PIXELS, list(Image.ID), numpy.geterr(), dict.copy(matplotlib.rcParams),
                cv2.getNumThreads(), torch.get_num_threads(), torch.is_grad_enabled(), numba.config.CACHE_DIR,
            )

        before = settings()
        import leafturn
        for name in leafturn.__all__:
            getattr(leafturn, name)
        leafturn.align(leafturn.read_sheet("page.png"), leafturn.read_performance(sys.argv[1]))
        print([old for old, new in zip(before, settings()) if old != new])
    """
    assert subprocess.check_output([sys.executable, "-c", code, demo_midi], text=True) == "[]\n"


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) - {"leafturn"} == {package_of(path) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}


def test_the_python_examples(demo, demo_kern, demo_midi, demo_sheet, tmp_path):
    for source, name in ((demo.score, "score.pdf"), (demo_kern, "score.krn"), (demo_midi, "played.mid")):
        shutil.copy(source, tmp_path / name)
    (tmp_path / "cases").mkdir()
    truth = [{"pitch": note.pitch, "score_onset": 0, "onset": note.time} for note in demo.performance.notes[:2]]
    (tmp_path / "cases" / "a.json").write_text(
        json.dumps({"score": "../score.krn", "performance": "../played.mid", "notes": truth})
    )
    text = (ROOT / "docs" / "python.md").read_text("utf-8").replace("\n```", "\n\n```")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0))
    assert (result.failed, result.attempted > 10) == (0, True)
