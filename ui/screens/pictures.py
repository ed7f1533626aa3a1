"""Pages and covers at exactly their size on a screen, by day or by night. Any thread may make them."""

from contextlib import suppress

from PIL import Image, ImageEnhance, ImageOps, ImageStat

from ...follower.layout.spreading import PageSize
from ...models.errors import describe
from ...offline.scores.pages.document import Document
from ..controller.scenes.scene import Render
from .spreading import spread_picture
from .theme import NIGHT

PAPER = 200  # the grey from which a picture is taken for print on paper
NIGHT_LIGHT = 0.75
LUMA = (0.299, 0.587, 0.114)
OPPOSITE_HUES = tuple(  # a colour matrix that leaves greys alone
    weight for own in range(3) for weight in (*(2 * share - (other == own) for other, share in enumerate(LUMA)), 0)
)
DIMMED = [  # for each channel in turn, what each value becomes at night
    round(text + (paper - text) * value / 255) for text, paper in zip(NIGHT.text, NIGHT.paper) for value in range(256)
]


def page_picture(document: Document, size: PageSize, *, night: bool) -> tuple[Image.Image, str]:
    """A page that cannot be rendered is blank, and comes with the reason."""
    failure = ""
    try:
        image = document.render(size.page, size.height)
    except Exception as error:  # a thread has nobody to raise to
        image = Image.new("RGB", document.size(size.page, size.height), "white")
        failure = describe(error)
    if size.slices:
        image = spread_picture(image, size)
    return (_darkened(image) if night else image), failure


def small_picture(render: Render, room: tuple[int, int], *, night: bool) -> Image.Image | None:
    """As large as fits the room. None if it cannot be made, and a blank sheet then stands in."""
    with suppress(Exception):
        if image := render(*room):
            image = ImageOps.contain(image.convert("RGB"), room, Image.Resampling.LANCZOS)
            return _at_night(image) if night else image
    return None


def _darkened(image: Image.Image) -> Image.Image:
    """Light and dark change places, and red stays red."""
    return image.convert("RGB", OPPOSITE_HUES).point(DIMMED)


def _at_night(image: Image.Image) -> Image.Image:
    """Paper turns dark, as the pages do. A binding keeps its colours, by which it is known."""
    grey = image.convert("L")
    if ImageStat.Stat(grey).median[0] >= PAPER:
        return _darkened(ImageOps.autocontrast(image, preserve_tone=True))
    return ImageEnhance.Brightness(image).enhance(NIGHT_LIGHT)
