"""Writing with the pencil at a controller with no window."""

import uuid

import numpy as np

from leafturn.ui.controller.pencil.commands import TakePencil, Write
from leafturn.ui.controller.pencil.ink import layer_under
from leafturn.ui.controller.pencil.paper import pixels_of


def gesture(pianist, *pixels, on="portrait", **fields):
    """Through these pixels of the screen, with the tool that is in hand."""
    scene = pianist.scene(on)
    layer = layer_under(scene.music.layers, pixels[0])
    points = tuple((x - layer.left, y - layer.top) for x, y in pixels)
    return Write(uuid.uuid4().hex, layer.paper, scene.pencil.nib, points, **fields)


def write(pianist, tool, *pixels, on="portrait", **nib):
    pianist.do(TakePencil(tool, **nib), on=on)
    pianist.do(gesture(pianist, *pixels, on=on), on=on)


def pixel(pianist, page, x, y, on="portrait"):
    """Where the print at a place is shown."""
    bands = pianist.scene(on).music.bands
    return next(part for part in bands if part.band.page == page and part.band.top <= y < part.band.bottom).pixel(x, y)


def marks(pianist, on="portrait"):
    layers = pianist.scene(on).music.layers
    return list(dict.fromkeys(mark for layer in layers if layer.ink for mark in layer.ink.marks))


def drawn(pianist, on="portrait"):
    """The pixels of each mark that begins in sight."""
    found = []
    for layer in pianist.scene(on).music.layers:
        for mark in layer.ink.marks if layer.ink else ():
            pixels = pixels_of(mark, layer.ink.width, layer.ink.size) + np.array([layer.left, layer.top])
            found += [pixels] if layer_under([layer], pixels[0]) else []
    return found
