"""Verovio and resvg, each run in a process of its own with a time limit."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from ....models.errors import LeafturnError

# In seconds, and many times what Verovio needs.
PATIENCE = 30
PATIENCE_PER_LINE = 0.02  # for each note, or line of kern


def typeset(source: str, options: dict[str, object], score: Path) -> dict[str, Any]:
    """The score's `mei`, and unless its lines are left unbroken, its `timemap` and the SVG of its `pages`."""
    seconds = PATIENCE + PATIENCE_PER_LINE * (source.count("<note") or source.count("\n"))
    return json.loads(_run("typesetter.py", [source, options], score, seconds))


def converted_to_mei(source: str, score: Path) -> bytes:
    """Its ids have a seed of their own, or they would clash with those that it gets when it is engraved."""
    options = {"breaks": "none", "expandNever": True, "xmlIdSeed": 2}
    return typeset(source, options, score)["mei"].encode(errors="replace")


def rasterised(options: dict[str, Any], score: Path) -> bytes:
    """A PNG. `options` are resvg's."""
    return _run("rasteriser.py", options, score, 2 * PATIENCE)


def _run(program: str, request: object, score: Path, seconds: float) -> bytes:
    command = [sys.executable, "-P", Path(__file__).with_name(program)]  # -P keeps its folder off the import path
    try:
        given = json.dumps(request).encode()
        return subprocess.run(command, input=given, capture_output=True, timeout=seconds, check=True).stdout
    except subprocess.TimeoutExpired as error:
        raise LeafturnError(f"{score} was not engraved in {seconds:.0f} s. Export it again, or as a PDF.") from error
