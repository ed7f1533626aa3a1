"""A copy of a score as a PDF, with its pencil marks as standard annotations."""

import logging
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pikepdf
from pikepdf import Array, Dictionary, Matrix, Name, Rectangle
from pikepdf.models.metadata import encode_pdf_date
from PIL import ImageColor

from ...models.errors import LeafturnError, parsing
from ..exports.books import write_pdf
from ..files.writing import replacing
from ..scores.pages.document import AS_FILED, Document, Posture
from ..scores.pages.pdf import Pdf
from .marks import HIGHLIGHT_OPACITY, STROKES, PencilMark, Tool
from .shapes import Shape, shape_of

logging.getLogger("pikepdf").addHandler(logging.NullHandler())  # it remarks on metadata that it has mended

PAGE_PIXELS = 3510  # in height, of a picture or an engraving: 300 to the inch
PREFIX = "leafturn-"  # of an annotation's name
PRINTED = 4  # an annotation's flag
ROOM = 1.0  # points round an annotation's ink
TEXT_ROOM = 0.4  # ems round a text, so that it still fits when another program sets it in its own font


def export(document: Document, marks: Sequence[PencilMark], path: Path, *, force: bool = False) -> None:
    """To a new file, unless it is forced. An export is a score, and so no later output replaces it."""
    with replacing(path) as partial, partial.open("wb") as file:
        write_annotated(document, marks, file)
        if not force:
            require_free(path)


def require_free(path: Path) -> None:
    if os.path.isfile(path) or (os.path.lexists(path) and not path.exists()):
        raise LeafturnError(f"{path} is there already, and an export replaces no file. Choose another name.")


def write_annotated(document: Document, marks: Sequence[PencilMark], file: BinaryIO) -> None:
    """A PDF keeps all that it holds, and its encryption. Its pages are put upright, as they are shown."""
    on_page = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark.tool != Tool.HIGHLIGHTER):
        on_page[mark.page].append(mark)
    with _opened(document) as pdf:
        with parsing(document.files[0], "a PDF"):
            if len(pdf.pages) != len(document):
                raise ValueError("two libraries mend it differently, so the marks might go on the wrong pages")
            for number, page in enumerate(pdf.pages):
                _put_right(pdf, page, document.posture(number) if isinstance(document, Pdf) else AS_FILED)
                if on_page[number]:
                    _annotate(pdf, page, on_page[number])
        pdf.save(file, encryption=pdf.is_encrypted)


@contextmanager
def _opened(document: Document) -> Iterator[pikepdf.Pdf]:
    if isinstance(document, Pdf):
        with document.as_opened() as original:
            with parsing(document.files[0], "a PDF"):
                pdf = pikepdf.open(original, password=document.password or "")
            with pdf:
                yield pdf
        return
    with tempfile.TemporaryDirectory() as folder:
        pictures = Path(folder, f"{document.files[0].stem}.pdf")
        write_pdf(pictures, (document.render(page, PAGE_PIXELS) for page in range(len(document))))
        with pikepdf.open(pictures) as pdf:
            yield pdf


def _put_right(pdf: pikepdf.Pdf, page: pikepdf.Page, posture: Posture) -> None:
    if posture.turns:
        page.Rotate = (_rotation(page) - 90 * posture.turns) % 360
    if posture.negative:  # white that is laid on by difference inverts the page, and dark ink would not show otherwise
        box = _visible(page)
        inverting = page.add_resource(Dictionary(BM=Name.Difference), Name.ExtGState)
        page.contents_add(pdf.make_stream(b"q\n"), prepend=True)
        film = f"{inverting} gs 1 g {box.llx:f} {box.lly:f} {box.width:f} {box.height:f} re f"
        page.contents_add(pdf.make_stream(f"\nQ {film}".encode()))


def _rotation(page: pikepdf.Page) -> int:
    """Clockwise, in degrees. A viewer passes over what is not a whole quarter."""
    return int(float(page.obj.get(Name.Rotate, 0)) / 90) % 4 * 90


def _visible(page: pikepdf.Page) -> Rectangle:
    """The crop box within the media box. Either may name any two opposite corners."""
    boxes = np.array([[float(edge) for edge in box] for box in (page.mediabox, page.cropbox)]).reshape(2, 2, 2)
    media, crop = np.sort(boxes, axis=1)
    cropped = crop.clip(*media)
    return Rectangle(*(cropped if np.diff(cropped, axis=0).all() else media).ravel())


def _annotate(pdf: pikepdf.Pdf, page: pikepdf.Page, marks: Sequence[PencilMark]) -> None:
    """Marks that an earlier export left in the file are replaced."""
    box = _visible(page)
    rotation = _rotation(page)
    width, height = (box.height, box.width) if rotation % 180 else (box.width, box.height)
    # From the page as it is shown, with y downwards, to the file's own coordinates.
    to_file = {
        0: Matrix(1, 0, 0, -1, box.llx, box.ury),
        90: Matrix(0, 1, 1, 0, box.llx, box.lly),
        180: Matrix(-1, 0, 0, 1, box.urx, box.lly),
        270: Matrix(0, -1, -1, 0, box.urx, box.ury),
    }[rotation]
    names = {PREFIX + mark.id for mark in marks}
    earlier = page.obj.get(Name.Annots)
    annotations = [
        other
        for other in (earlier if isinstance(earlier, Array) else ())
        if isinstance(other, Dictionary) and str(other.get(Name.NM)) not in names
    ]
    for mark in marks:
        shape = shape_of(mark, mark.places * (width, height), width, height)
        contours = [contour @ [[to_file.a, to_file.b], [to_file.c, to_file.d]] for contour in shape.contours]
        shape = shape._replace(contours=tuple(contour + np.array([to_file.e, to_file.f]) for contour in contours))
        annotation = _annotation(pdf, mark, shape, mark.size * height)
        annotation.P = page.obj
        if rotation and mark.text:
            annotation.Rotate = rotation  # for a program that sets the text again
        annotations.append(pdf.make_indirect(annotation))
    page.Annots = Array(annotations)


def _annotation(pdf: pikepdf.Pdf, mark: PencilMark, shape: Shape, size: float) -> Dictionary:
    colour = [round(channel / 255, 4) for channel in ImageColor.getrgb(mark.colour)]
    room = ROOM if mark.tool in STROKES else TEXT_ROOM * size
    least, greatest = shape.bounds()
    rectangle = np.round([*least - room, *greatest + room], 2).tolist()
    annotation = Dictionary(
        Type=Name.Annot,
        Rect=rectangle,
        F=PRINTED,
        NM=PREFIX + mark.id,
        M=encode_pdf_date(datetime.fromtimestamp(mark.made, UTC)),
        BS=Dictionary(W=round(shape.width, 3)),
        AP=Dictionary(N=_appearance(pdf, mark, shape, colour, rectangle)),
    )
    if mark.tool in STROKES:
        annotation.Subtype = Name.Ink
        annotation.InkList = [contour[::3].round(2).ravel().tolist() for contour in shape.contours]
        annotation.C = colour
    else:
        annotation.Subtype = Name.FreeText
        annotation.IT = Name.FreeTextTypeWriter
        annotation.Contents = mark.text
        annotation.DA = "/Helv {:.2f} Tf {} {} {} rg".format(size, *colour)
    if mark.tool == Tool.HIGHLIGHTER:
        annotation.CA = HIGHLIGHT_OPACITY
        annotation.BM = Name.Multiply
    return annotation


def _appearance(
    pdf: pikepdf.Pdf, mark: PencilMark, shape: Shape, colour: list[float], rectangle: list[float]
) -> pikepdf.Stream:
    """A highlighter is translucent as well as multiplied, so that print shows through where blending is not known."""
    highlighted = mark.tool == Tool.HIGHLIGHTER
    state = Dictionary(BM=Name.Multiply, CA=HIGHLIGHT_OPACITY) if highlighted else Dictionary(BM=Name.Normal)
    path = "".join(
        ("%.2f %.2f m\n" + "%.2f %.2f %.2f %.2f %.2f %.2f c\n" * (len(contour) // 3)) % tuple(contour.ravel().tolist())
        for contour in shape.contours
    )
    ink = "{} {} {}".format(*colour)
    drawing = f"{ink} RG {shape.width:.3f} w 1 J 1 j\n{path}S" if shape.width else f"{ink} rg\n{path}f"
    return pdf.make_stream(
        f"/Ink gs {drawing}".encode(),
        Type=Name.XObject,
        Subtype=Name.Form,
        BBox=rectangle,
        Resources=Dictionary(ExtGState=Dictionary(Ink=state)),
    )
