"""What the page takes from Python, so that it looks as the window does: colours, icons and fonts. And a clip."""

from io import BytesIO
from pathlib import Path

import av
import numpy as np
from PIL import Image

from ...offline.files.writing import replacing
from ...offline.lettering.typefaces import BOLD, REGULAR, shipped_font
from ...offline.scores.cache import cache_folder
from ..screens.music import CURSOR_STRENGTH, GLIDE_SECONDS, INSET_STRENGTH, LOOP_STRENGTH
from ..screens.theme import DAY, NIGHT, Theme

FONTS = {"regular": REGULAR, "bold": BOLD}
CLIP_SECONDS = 12  # some browsers take a shorter one for a mere sound effect
CLIP_SIDE = 64  # pixels
SAMPLE_RATE = 22050
FLAT = 0.5  # the share of a page that has one tone, from which it is drawn and not scanned
SAMPLED = (96, 128)  # pixels that are looked at for this
QUALITY = 90


def style_sheet() -> str:
    def colours(theme: Theme) -> str:
        return "".join(f"--{name}: rgb{colour};" for name, colour in theme._asdict().items())

    strengths = {"loop": LOOP_STRENGTH, "inset": INSET_STRENGTH, **CURSOR_STRENGTH}
    numbers = "".join(f"--{name}-strength: {strength};" for name, strength in strengths.items())
    return f":root {{{colours(DAY)}{numbers}--glide-seconds: {GLIDE_SECONDS};}}\n:root.night {{{colours(NIGHT)}}}\n"


def font(name: str) -> bytes:
    return shipped_font(FONTS[name])


def compressed(image: Image.Image) -> tuple[bytes, str]:
    """The bytes and their media type. Engraving loses nothing; a scan's grain would take megabytes to keep."""
    tones = image.resize(SAMPLED, Image.Resampling.NEAREST).convert("L").histogram()
    file = BytesIO()
    if max(tones) > FLAT * sum(tones):
        image.save(file, "PNG", compress_level=1)
        return file.getvalue(), "image/png"
    image.save(file, "JPEG", quality=QUALITY)
    return file.getvalue(), "image/jpeg"


def silent_clip() -> Path:
    """Over plain http, only a video that plays with a sound track keeps a screen awake."""
    path = cache_folder() / "awake.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            _write_clip(partial)
    return path


def _write_clip(path: Path) -> None:
    with av.open(path, "w", options={"movflags": "faststart"}) as clip:
        video = clip.add_stream("h264", rate=1, width=CLIP_SIDE, height=CLIP_SIDE, pix_fmt="yuv420p")
        audio = clip.add_stream("aac", rate=SAMPLE_RATE, layout="mono")
        for second in range(CLIP_SECONDS):
            picture = av.VideoFrame.from_ndarray(np.zeros((CLIP_SIDE, CLIP_SIDE, 3), np.uint8))
            picture.pts = second
            silence = av.AudioFrame.from_ndarray(np.zeros((1, SAMPLE_RATE), np.float32), "fltp", "mono")
            silence.sample_rate = SAMPLE_RATE
            silence.pts = second * SAMPLE_RATE
            clip.mux([*video.encode(picture), *audio.encode(silence)])
        clip.mux([*video.encode(None), *audio.encode(None)])
