"""A folder of a hundred scores for the pictures: the demo's bars, shuffled and transposed, under everyday titles."""

import io
import random
from itertools import cycle, islice, product
from pathlib import Path

import resvg_py
import verovio
from PIL import Image, ImageChops, ImageDraw, ImageFont

from leafturn.offline.files.fonts import bundled_fonts
from leafturn.offline.scores.cache import cache_folder
from leafturn.offline.scores.symbolic.engraving import OPTIONS
from leafturn.ui.demo import BARS, kern

COUNT = 100
PAGE_HEIGHT = 1700
MARGINS = {f"pageMargin{side}": 130 for side in ("Left", "Right", "Top", "Bottom")}
FULL_PAGE = {**MARGINS, "minLastJustification": 0, "justificationMaxVertical": 1, "justificationStaff": 0.3}
BOOK = "Album for the Autumn"
DAMAGED = "Half a download.pdf"
BOOK_PIECES = 6
BARS_TO_END = 22
BARS_TO_GO_ON = 32
# No person is named, because nobody wrote this music.
NAMED = {
    "Осенняя песня": "Народная мелодия",
    "秋の子守唄": "日本民謡",
    "סונטה אופוס 27/2 (אור ירח)": "עממי",
    "Πρελούδιο σε Σολ": "Παραδοσιακό",
    "رقصة الخريف": "تراث شعبي",
    "茉莉花变奏曲": "江苏民歌",
    "가을 왈츠": "전래 민요",
    "Valse mélancolique en si♭ majeur": "Anonyme",
    "Kleine Präludien und Übungsstücke für Anfänger, zweites Heft": "Anonym",
    "Kołysanka": "Melodia ludowa",
    "The Salley Gardens": "Traditional, Irish",
    "Evening Song": "Traditional, Welsh",
}
FORMS = ("Barcarolle", "Nocturne", "Gigue", "Pastorale", "Siciliana", "Berceuse", "Prelude", "Study", "Tarantella")
KEYS = {
    "G": "P1",
    "F": "-M2",
    "D": "-P4",
    "A": "M2",
    "E♭": "-M3",
    "C": "P4",
    "B♭": "m3",
    "E": "-m3",
    "A♭": "m2",
    "B": "M3",
}
SOURCES = ("Anonymous", "Traditional", "Traditional, Scottish")
PAPERS = ("white", "white", "white", "#fbf6ea", "white", "#f4ecd8")
BINDINGS = ("#35506b", "#7a3b3b", "#3f6250", "#c9a54a")
TAGS = {"Lessons": 4, "Sight-reading": 5, "Recital": 11, "Encores": 13, "Church": 17}  # each on one score in so many
READING_SECONDS = 1200
BOUND = 7  # one score in so many has a title page


def make_library(every: int = 1) -> Path:
    """With one score in so many. Returns its folder, in which what is there already is kept."""
    folder = cache_folder() / "sample library" / f"one in {every}" / "Piano music"
    folder.mkdir(parents=True, exist_ok=True)
    verovio.enableLog(verovio.LOG_OFF)
    plain = ((f"{form} in {key}", key) for key, form in product(KEYS, FORMS))
    scores = [(BOOK, "G", "Anonymous"), *((title, "G", source) for title, source in NAMED.items())]
    scores += [(title, key, source) for (title, key), source in zip(plain, cycle(SOURCES))]
    for number, (title, key, source) in islice(enumerate(scores), 0, COUNT, every):
        path = folder / f"{title.replace('/', '-')}.pdf"
        if not path.exists():
            rng = random.Random(number)
            titles = [f"{form} in {key}" for form in FORMS[:BOOK_PIECES]] if title == BOOK else [title]
            pages = [_engraved(heading, KEYS[key], rng, ending=title == BOOK) for heading in titles]
            if number % BOUND == 0 and title not in NAMED:
                pages.insert(0, _title_page(title, pages[0].size, rng))
            pages[0].save(path, save_all=True, append_images=pages[1:], resolution=145, title=title, author=source)
    (folder / DAMAGED).write_bytes((folder / f"{BOOK}.pdf").read_bytes()[:5000])
    (folder / "Shopping list.xml").write_text("<list><item>tea</item></list>")
    return folder


def _engraved(title: str, interval: str, rng: random.Random, *, ending: bool) -> Image.Image:
    """One page, on which the piece ends or goes on."""
    toolkit = verovio.toolkit()
    toolkit.setOptions({**OPTIONS, **FULL_PAGE, "transpose": interval})
    toolkit.loadData(kern(title, rng.sample(BARS, BARS_TO_END if ending else BARS_TO_GO_ON)))
    fonts = {"font_files": bundled_fonts("STIXGeneral*.ttf"), "serif_family": "STIXGeneral"}
    svg = toolkit.renderToSVG(1)
    png = resvg_py.svg_to_bytes(svg, background="#fff", height=PAGE_HEIGHT, skip_system_fonts=title.isascii(), **fonts)
    page = Image.open(io.BytesIO(bytes(png))).convert("RGB")
    return ImageChops.multiply(page, Image.new("RGB", page.size, rng.choice(PAPERS)))


def _title_page(title: str, size: tuple[int, int], rng: random.Random) -> Image.Image:
    width, height = size
    page = Image.new("RGB", size, rng.choice(BINDINGS))
    draw = ImageDraw.Draw(page)
    draw.rectangle((width * 0.07, height * 0.05, width * 0.93, height * 0.95), outline="ivory", width=width // 200)
    font = ImageFont.truetype(bundled_fonts("STIXGeneral.ttf")[0], width // 8)
    lines = title.replace(" in ", "\nin ").replace(" for ", "\nfor ")
    draw.multiline_text((width / 2, height * 0.38), lines, "ivory", font, "mm", width // 30, "center")
    return page
