"""Books of any length, from the pages of one after its cover.

Each time round they lie a point further to the side, because a page whose pixels are known is not read again.
"""

import argparse
import io
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from leafturn import open_document

A4 = (595, 842)  # points


def book_of(options: argparse.Namespace, pages: int) -> Path:
    path = options.work / f"book-{pages}.pdf"
    if not path.exists():
        with pypdfium2.PdfDocument(options.book) as source, pypdfium2.PdfDocument.new() as book:
            book.import_pages(source, [1 + page % (len(source) - 1) for page in range(pages)])
            for number, page in enumerate(book):
                left, bottom, right, top = page.get_cropbox()
                page.set_cropbox(left + number // (len(source) - 1), bottom, right, top)
                page.close()
            book.save(path)
    return path


def scans_of(options: argparse.Namespace, pages: int) -> Path:
    """As a scanner would give it: each page a grainy JPEG of its own, at 300 dots an inch."""
    path = options.work / f"scans-{pages}.pdf"
    if not path.exists():
        source = open_document(options.book)
        rng = np.random.default_rng(0)
        jpegs = [io.BytesIO() for _ in range(min(len(source) - 1, pages))]
        for page, jpeg in enumerate(jpegs, 1):
            grey = np.asarray(source.render(page, 3500, for_reading=True)) * 0.85 + 20
            Image.fromarray(rng.normal(grey, 6).clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=85)
        with pypdfium2.PdfDocument.new() as book:
            for number in range(pages):
                page = book.new_page(*A4)
                picture = pypdfium2.PdfImage.new(book)
                picture.load_jpeg(io.BytesIO(jpegs[number % len(jpegs)].getvalue()), inline=True)
                picture.set_matrix(pypdfium2.PdfMatrix().scale(*A4).translate(number // len(jpegs), 0))
                page.insert_obj(picture)
                page.gen_content()
            book.save(path)
    return path
