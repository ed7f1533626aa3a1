"""The project's own rules: imports run one way, every package ships, and the manual's examples work."""

import ast
import doctest
import json
import shutil
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["ui", "offline", "follower", "models"]
FORBIDDEN = {
    "ui": set(),
    "follower": {"pygame", "tqdm"},
    "offline": {"pygame", "tqdm", "sounddevice", "rtmidi"},
    "models": {"pygame", "tqdm", "sounddevice", "rtmidi", "mido"},
}


def package_of(path):
    return ".".join(["leafturn", *path.relative_to(ROOT).parent.parts])


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package_of(path))
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    forbidden = FORBIDDEN[layer] | {f"leafturn.{above}" for above in LAYERS[: LAYERS.index(layer)]}
    found = [(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imports(path)]
    assert found
    assert [pair for pair in found if any(f"{pair[1]}.".startswith(f"{name}.") for name in forbidden)] == []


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
