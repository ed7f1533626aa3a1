"""Fonts that are there on every system, because our dependencies ship them."""

from importlib.util import find_spec
from pathlib import Path


def package_folder(name: str) -> Path:
    spec = find_spec(name)  # finding it is instant, and importing it is not
    assert spec and spec.origin
    return Path(spec.origin).parent


def bundled_fonts(pattern: str) -> list[str]:
    return sorted(str(path) for path in package_folder("matplotlib").glob(f"mpl-data/fonts/ttf/{pattern}"))
