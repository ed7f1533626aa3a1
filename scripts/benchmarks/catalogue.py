"""The speed of a large library's catalogue. Run it on an idle machine.

python -m scripts.benchmarks.catalogue WORK

The scores are invented: tiny PDFs, with random fingerprints and ten titled pieces each.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from leafturn.offline.scores.fingerprints import FRAME, WORDS
from leafturn.ui.library.catalogue import Part
from leafturn.ui.library.identity import Print
from leafturn.ui.library.library import Library
from leafturn.ui.library.marks import Place
from leafturn.ui.library.store import Store
from leafturn.ui.library.titles import COMPOSERS
from leafturn.ui.library.upkeep.chores import Chores
from leafturn.ui.library.upkeep.labour import Labour
from leafturn.ui.library.upkeep.study import Study

from ..common.report import table

SCORES = 500
PAGES = 10
NOTES = 700  # bytes of them on a page
FORMS = ("Sonata", "Étude", "Prélude", "Nocturne", "Вальс", "ソナタ", "שיר ערש", "Variations", "Impromptu", "Fuge")
TYPED = ("chopin etude op 10 no 3", "ソナタ 2", "вальс", "שיר", "e")
TO_SCREEN = """if True:
    import os, sys, time
    from leafturn.ui.library.store import Store
    from leafturn.ui.window.app import open_app
    from leafturn.ui.window.display import Display
    with Display((1366, 768)) as display, open_app(display, Store()) as app:
        app.step()
        print(time.time() - float(sys.argv[1]), time.process_time(), flush=True)
"""


def invented_study(rng: random.Random) -> Study:
    frame = FRAME.pack(0.1, 0.1, 0.9, 0.9)
    pages = [Print(frame + rng.randbytes(8 * WORDS), rng.randbytes(NOTES)) for _ in range(PAGES)]
    return Study(pages, [Part(f"{rng.choice(FORMS)} No. {page + 1}", Place(page, 0.1, 0.1)) for page in range(PAGES)])


def fill(folder: Path, store: Store) -> None:
    rng = random.Random(0)
    for number in range(SCORES):
        path = folder / rng.choice(COMPOSERS.split()) / f"{rng.choice(FORMS)} Op. {number}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        page = Image.new("L", (70, 100), "white")
        page.save(path, save_all=True, append_images=[page] * (PAGES - 1))
    Library(store, Labour()).add([folder])
    chores = Chores(store, Labour())
    chores.tend(scan=True)
    while chores.to_inspect:
        chores.tend(scan=False)
    for entry in chores.catalogue.entries:
        store.recognise(entry.key, invented_study(rng))


def slowest(works: list[Callable[[], object]]) -> str:
    """In the processor's time, which other programs do not lengthen."""
    times = []
    for work in works:
        began = time.process_time()
        work()
        times.append(1000 * (time.process_time() - began))
    return f"{np.median(times):.1f} ms; {max(times):.1f} ms at most"


def rows(store: Store) -> Iterator[tuple[str, str]]:
    command = [sys.executable, "-c", TO_SCREEN, str(time.time())]
    output = subprocess.check_output(command, env=os.environ | {"SDL_VIDEODRIVER": "dummy"}, text=True)
    seconds, processor = map(float, output.split()[-2:])
    yield "From starting Python to the library's first frame", f"{seconds:.2f} s; {processor:.2f} s of the processor"

    chores = Chores(store, Labour())
    chores.tend(scan=True)
    chores.refresh()
    typing = [text[:end] for text in TYPED for end in range(1, len(text) + 1)]
    yield "A search, at each letter typed", slowest([partial(chores.catalogue.search, text) for text in typing])
    yield "Making the catalogue again after a change", slowest([chores.refresh] * 10)
    yield "Looking through the folders", slowest([partial(chores.tend, scan=True)] * 10)
    rng = random.Random(1)
    new_scores = [partial(store.recognise, f"new {number}", invented_study(rng)) for number in range(10)]
    yield "Recognising a new score", slowest(new_scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="a folder for the library, which is kept for the next run")
    work = parser.parse_args().work.resolve()
    os.environ |= {"LEAFTURN_CACHE": str(work / "cache"), "LEAFTURN_DATA": str(work / "data")}
    if not (work / "filled").exists():
        fill(work / "music", Store(work / "filled"))
    shutil.copytree(work / "filled", work / "data", dirs_exist_ok=True)
    table((f"{SCORES} scores, {SCORES * PAGES:,} pages", "Time"), rows(Store()))


if __name__ == "__main__":
    main()
