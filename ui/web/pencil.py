"""The pencil's routes: a page's marks as curves, and the export."""

import asyncio
import json
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import BinaryIO
from urllib.parse import quote

from aiohttp import hdrs, web

from ...models.errors import LeafturnError, describe
from ...offline.files.writing import file_name
from ..controller.pencil.ink import Figure, Ink
from ..controller.remote import without_paths
from ..controller.scenes.scene import Export

JOINED = 50  # marks in one path: a browser is slow both with very many paths, and with a very long one


def figures_of(ink: Ink) -> str:
    """As JSON."""
    highlights, others = (list(_joined(ink.figures[highlights])) for highlights in (True, False))
    return json.dumps({"width": ink.width, "height": ink.size.spread, "highlights": highlights, "others": others})


def _joined(figures: Iterable[Figure]) -> Iterator[dict[str, object]]:
    """Neighbours of one colour and width are one path."""
    for (colour, width), alike in groupby(figures, lambda figure: (figure.colour, figure.width)):
        outlines = [figure.outline for figure in alike]
        for first in range(0, len(outlines), JOINED):
            yield {"colour": colour, "width": width, "outline": "".join(outlines[first : first + JOINED])}


async def export_response(export: Export | None, worker: ThreadPoolExecutor) -> web.Response:
    """It is made in a file with no name, so nothing is left on the computer."""
    if export is None:
        raise web.HTTPNotFound(text="Open a score to export it.")
    try:
        file = await asyncio.wrap_future(worker.submit(_written, export))
    except (LeafturnError, OSError) as error:
        raise web.HTTPConflict(text=without_paths(describe(error))) from error
    disposition = f"attachment; filename*=UTF-8''{quote(file_name(export.title, '.pdf'), safe='')}"
    return web.Response(body=file, content_type="application/pdf", headers={hdrs.CONTENT_DISPOSITION: disposition})


def _written(export: Export) -> BinaryIO:
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    export.write(file)
    file.seek(0)
    return file
