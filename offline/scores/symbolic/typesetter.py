"""Verovio. Run as a program, it turns a score and options into pages, both as JSON.

A damaged score can crash or hang it, so the product never calls it directly. This file imports nothing of leafturn's.
"""

import json
import os
import sys
from pathlib import Path

import verovio

STDOUT = 1  # file descriptors
STDERR = 2
FONTS = Path(verovio.__file__).with_name("data")


def new_toolkit(options: dict[str, object], fonts: Path = FONTS) -> verovio.toolkit:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(fonts))  # the default holds for one thread only
    toolkit.setOptions(options)
    return toolkit


def main() -> None:
    source, options = json.load(sys.stdin.buffer)
    with os.fdopen(os.dup(STDOUT), "w", encoding="ascii") as answer:
        os.dup2(STDERR, STDOUT)  # whatever Verovio prints must stay out of the answer
        os.chdir(FONTS)  # on Windows Verovio opens no path that is not ASCII, and a user's name is part of this one
        toolkit = new_toolkit(options, fonts=Path())
        if not toolkit.loadData(source) or not toolkit.getPageCount():
            sys.exit(1)
        if options.get("breaks") == "none":
            json.dump({"mei": toolkit.getMEI()}, answer)
            return
        pages = [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]
        timemap = toolkit.renderToTimemap({"includeMeasures": True, "includeRests": True})
        json.dump({"pages": pages, "mei": toolkit.getMEI(), "timemap": timemap}, answer)


if __name__ == "__main__":
    main()
