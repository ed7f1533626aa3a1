"""Fonts that are there on every system, because Matplotlib ships them."""

from importlib.util import find_spec
from pathlib import Path


def bundled_fonts(pattern: str) -> list[str]:
    spec = find_spec("matplotlib")  # finding it is instant, and importing it is not
    assert spec and spec.origin
    return sorted(str(path) for path in Path(spec.origin).parent.glob(f"mpl-data/fonts/ttf/{pattern}"))
