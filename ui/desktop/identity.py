"""How a desktop knows leafturn: its name, its picture, and what its icon runs."""

from io import BytesIO
from pathlib import Path

from PIL import Image

NAME = "leafturn"
PURPOSE = "Follows your playing, and turns the pages"
APP_ID = "leafturn.leafturn"  # by which Windows and macOS tell a window's owner
ICON = Path(__file__).with_name("icon.svg")
LAUNCHER = ["-P", "-m", f"{__package__}.launcher"]  # Python's arguments. -P keeps the current folder off its path


def icon_picture(side: int) -> Image.Image:
    import resvg_py  # the window draws the icon without it

    return Image.open(BytesIO(resvg_py.svg_to_bytes(svg_string=ICON.read_text("utf-8"), width=side)))
