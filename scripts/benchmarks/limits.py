"""Files past each limit, and at the limit of pixels, under a cap on memory and time. Linux only."""

import argparse
import os
import resource
import struct
import subprocess
import sys
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from leafturn.offline import open_document
from leafturn.ui.demo import prepare_demo

from ..common.report import peak_megabytes, table
from ..common.servers import PROGRAM

CAP_BYTES = 3 * 2**30
CAP_SECONDS = 60


def sparse(path: Path, start: bytes, size: int) -> Path:
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def blank_pdf(path: Path, pages: int, size: tuple[int, int] = (595, 842)) -> Path:
    with pypdfium2.PdfDocument.new() as pdf:
        for _ in range(pages):
            pdf.new_page(*size).close()
        pdf.save(path)
    return path


def deflated_zeros(millions: int) -> bytes:
    packer = zlib.compressobj(1)
    return b"".join(packer.compress(bytes(10**6)) for _ in range(millions)) + packer.flush()


def pdf_of_a_vast_scan(path: Path) -> Path:
    pixels = deflated_zeros(900)
    drawing = b"595 0 0 842 0 0 cm /I Do"
    picture = b"/Subtype/Image/Width 30000/Height 30000/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</XObject<</I 4 0 R>>>>/Contents 5 0 R>>",
        b"<<%s/Length %d>>stream\n%s\nendstream" % (picture, len(pixels), pixels),
        b"<</Length %d>>stream\n%s\nendstream" % (len(drawing), drawing),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    path.write_bytes(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF")
    return path


def mxl_bomb(path: Path) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open("a", "w") as file:
        for _ in range(1000):
            file.write(bytes(10**6))
    return path


def midi(path: Path, notes: int, ticks: int) -> Path:
    """Keys in turn, so many hundredths of a second apart."""
    track = b"".join(bytes([ticks, 0x90, 21 + note % 88, 64]) for note in range(notes))
    header = struct.pack(">IHHH", 6, 0, 1, 50)  # its length, format 0, one track, and ticks a beat
    path.write_bytes(b"MThd" + header + b"MTrk" + struct.pack(">I", len(track)) + track)
    return path


def long_wave(path: Path, hours: int) -> Path:
    """Mono, at 8000 samples a second of one byte each."""
    size = hours * 3600 * 8000
    fields = (b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 1, 8000, 8000, 1, 8, b"data", size)
    return sparse(path, struct.pack("<4sI8sIHHIIHH4sI", *fields), size + 44)


def saved(image: Image.Image, path: Path) -> Path:
    image.save(path, compress_level=1)
    return path


def commands(work: Path) -> Iterator[tuple[str, bool, list[object]]]:
    """What is tried, whether it must be refused, and the command."""
    score = prepare_demo().score
    page = open_document(score).render(0, 2400)
    ruled = Image.fromarray(np.repeat((np.arange(4000) % 5 > 0)[:, None], 2800, 1))
    large = page.resize((13000, 18400), Image.Resampling.NEAREST)
    for name, refused, path in (
        ("20,000 pages", True, blank_pdf(work / "pages.pdf", 20000)),
        ("A PDF of 5 GB", True, sparse(work / "size.pdf", b"%PDF-1.4", 5 * 10**9)),
        ("A page 100 times as high as wide", True, blank_pdf(work / "ribbon.pdf", 1, (100, 10000))),
        ("A PNG of 900 million pixels", True, saved(Image.new("1", (30000, 30000)), work / "vast.png")),
        ("The same inside a PDF", True, pdf_of_a_vast_scan(work / "vast.pdf")),
        ("A page ruled every five pixels", True, saved(ruled, work / "ruled.png")),
        ("An MXL that unpacks to 1 GB", True, mxl_bomb(work / "bomb.mxl")),
        ("MusicXML of 1 GB", True, sparse(work / "size.musicxml", b"<score-partwise>", 10**9)),
        ("A colour JPEG of 240 million pixels", False, saved(large, work / "large.jpg")),
        ("A colour PNG of 240 million pixels", False, saved(large, work / "large.png")),
    ):
        yield name, refused, ["prepare", path]
    for name, path in (
        ("A MIDI file of 1 GB", sparse(work / "size.mid", b"MThd", 10**9)),
        ("Two million notes", midi(work / "notes.mid", 2 * 10**6, 1)),
        ("100,000 notes at once", midi(work / "rate.mid", 10**5, 0)),
        ("35 hours of MIDI", midi(work / "hours.mid", 10**5, 127)),
        ("48 hours of sound", long_wave(work / "hours.wav", 48)),
    ):
        yield name, True, ["align", score, path]


def capped(name: str, refused: bool, arguments: list[object]) -> tuple[str, str, float, int]:
    """A row of the table. A refusal must be one line and exit status 1, and a reading must be silent."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))

    command = [PROGRAM, *map(str, arguments)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=cap) as child:
        peak = peak_megabytes(child, CAP_SECONDS)
        said = child.stderr.read().decode().splitlines()
    seconds = time.perf_counter() - started
    expected = 1 if refused else 0
    if child.returncode != expected or len(said) != expected or "memory" in "".join(said):
        sys.exit(f"{name}: exit status {child.returncode}, and {said}")
    answer = "Read"
    if said:
        _, _, after_name = said[0].partition(Path(arguments[-1]).name)
        answer = after_name.strip(": ")
    return name, answer, seconds, round(peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a new folder, so that the cache is empty")
    work = parser.parse_args().work
    work.mkdir(parents=True)
    os.environ["LEAFTURN_CACHE"] = str(work / "cache")
    table(("File", "Answer", "Seconds", "MB"), (capped(*command) for command in commands(work)))


if __name__ == "__main__":
    main()
