"""The `leafturn` command. Each subcommand's work is in `commands`."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from difflib import get_close_matches
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import NoReturn

from .. import __version__
from ..models.errors import describe, hush_pillow
from . import interrupts
from .live.reader import head_start
from .live.worker import OBJECTS_BETWEEN_SWEEPS

SCORE_HELP = "a PDF, pictures or a folder of them, MusicXML, MXL, MEI or kern"
DEVICE_HELP = "where to run the detector: cpu, cuda or mps (default: the best)"
MOST_DEFAULT_JOBS = 4
MISTYPED = 0.75  # the likeness from which a word is taken for a command's name


class Parser(argparse.ArgumentParser):
    commands: Collection[str] = ()

    def parse_words(self, words: list[str]) -> argparse.Namespace:
        """With no command, they are `follow`'s."""
        first = words[0] if words else ""
        if first in (*self.commands, "-h", "--help", "--version"):
            return self.parse_args(words)
        if first.isalpha() and not os.path.lexists(first):
            if first == "help":
                return self.parse_words([*words[1:2], "--help"])
            if meant := get_close_matches(first, self.commands, n=1, cutoff=MISTYPED):
                self.error(f"'{first}' is no command and no file. You may mean '{meant[0]}'")
        return self.parse_args(["follow", *words])

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"leafturn: {message}. See '{self.prog} --help'.\n")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def _add_instrument(command: argparse.ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    source = command.add_mutually_exclusive_group()
    source.add_argument("--midi", metavar="NAME", help="part of a MIDI port's name (default: every keyboard)")
    source.add_argument("--mic", metavar="NAME", nargs="?", const="", help="listen through a microphone")
    return source


def _add_force(command: argparse.ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="let an output replace a file that is not leafturn's own")


def build_parser() -> Parser:
    parser = Parser(
        prog="leafturn",
        description="Follows a pianist through printed music and turns the pages. "
        "'leafturn' alone opens the library, and 'leafturn SCORE' opens a score.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parser.commands = commands.choices

    def command(name: str, purpose: str, scores: str | None = None) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if scores:
            sub.add_argument("score", type=Path, nargs=scores, help=SCORE_HELP)
            sub.add_argument("--device", help=DEVICE_HELP)
        return sub

    follow = command("follow", "show a score, follow the playing and turn the pages", "*")
    source = _add_instrument(follow)
    source.add_argument("--replay", metavar="FILE", type=Path, help="follow a MIDI file or a recording")
    follow.add_argument(
        "--library", metavar="FOLDER", type=Path, help="add its scores to the library, and open whichever is played"
    )
    follow.add_argument("--headless", action="store_true", help="with --replay: no window, as fast as possible")
    follow.add_argument("--trace", metavar="OUT", type=Path, help="write each change as a line of JSON")

    find = command("find", "name the scores and pages that a take has in it")
    find.add_argument("recording", type=Path, help="a MIDI file or a recording")
    find.add_argument("--library", metavar="FOLDER", type=Path, help="the scores to look in (default: your library)")
    find.add_argument("--device", help=DEVICE_HELP)

    serve = command("serve", "listen to the playing here, and show the music on a tablet", "*")
    _add_instrument(serve)
    serve.add_argument("--library", metavar="FOLDER", type=Path, help="add its scores to the library")
    serve.add_argument("--address", help="where to listen (default: this computer's address on the home network)")
    serve.add_argument(
        "--port", type=port, help="where to listen at that address (default: 8573, or any other if that is taken)"
    )
    serve.add_argument("--paired", action="store_true", help="list the paired devices, and serve nothing")
    serve.add_argument("--remove", metavar="NUMBER", type=int, help="remove a paired device, and serve nothing")

    demo = command("demo", "play a piece of leafturn's own while its pages turn")
    demo.add_argument("--output", metavar="FOLDER", type=Path, help="write pictures there, and open no window")
    command("devices", "list keyboards and microphones")
    shortcut = command("shortcut", "put an icon that opens the library on the desktop, and among the applications")
    shortcut.add_argument("--remove", action="store_true", help="take it away again")
    command("prepare", "read a score now, so that it opens at once later; with none, only compile leafturn", "*")
    inspect = command("inspect", "draw what was read over each page", "+")
    inspect.add_argument("--output", type=Path, help="a PDF, or a folder for pictures (default: SCORE-read.pdf)")

    align = command("align", "align whole performances to a score's pages or notes", "+")
    align.add_argument("performance", type=Path, help="a MIDI file or a recording; or several, or a folder of them")
    align.add_argument(
        "--method", help="to pages: columns, block, block-pixels, linear; to notes: matcher, eife, tafe, seba"
    )
    align.add_argument(
        "--output",
        type=Path,
        action="append",
        default=[],
        help=".json, .csv, .txt (bar labels), .beats, .beats.csv, .mid or .match; may be repeated. "
        "{name} and {folder} in it stand for each performance's",
    )
    align.add_argument("--plot", type=Path, help=".png, .svg or .pdf")
    align.add_argument(
        "--transcription", metavar="MIDI", type=Path, help="another transcriber's notes for the recording"
    )

    review = command("review", "find a take's wrong notes, its tempo and what to practise", "+")
    review.add_argument("take", type=Path, help="a MIDI file or a recording")
    review.add_argument("--method", default="columns", help="columns (the default), block, block-pixels or linear")
    review.add_argument("--output", type=Path, help="the .pdf or .json to write (default: TAKE-review.pdf)")

    export = command("export", "write a copy of a score as a PDF, with your pencil marks", "+")
    export.add_argument("--output", type=Path, help="a PDF that is not there yet (default: 'SCORE (marked).pdf')")

    transcribe = command("transcribe", "turn a recording of a piano into MIDI")
    transcribe.add_argument("sound", type=Path, help="a recording, such as a WAV, an MP3 or a video")
    transcribe.add_argument("--output", type=Path, required=True, help="the MIDI file to write")

    evaluate = command("evaluate", "compare methods on a dataset, or on other cases with truth")
    evaluate.add_argument("cases", type=Path, help="a folder with match files, beat annotations or JSON cases")
    evaluate.add_argument("--methods", nargs="+", default=["default"], help="default, live, or any of align's")
    evaluate.add_argument("--root", type=Path, help="where the scores and performances are (default: that folder)")
    evaluate.add_argument("--by-case", action="store_true", help="average the cases' figures, and do not pool events")
    jobs = min(os.cpu_count() or 1, MOST_DEFAULT_JOBS)
    evaluate.add_argument("--jobs", type=positive, default=jobs, help=f"how many cases at once (default: {jobs})")
    evaluate.add_argument("--output", type=Path, help="JSON with the table and each case")
    evaluate.add_argument("--plot", type=Path, help="error rate against tolerance: .png, .svg or .pdf")

    for writer in (follow, demo, inspect, align, review, export, transcribe, evaluate):
        _add_force(writer)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    gc.set_threshold(OBJECTS_BETWEEN_SWEEPS)
    atexit.register(gc.freeze)  # the sweeps of an exiting Python would slow every short command
    hush_pillow()
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # its encoding may lack a name's letters
    try:
        with interrupts.interruptible():
            options = build_parser().parse_words(words)
            with head_start(options.score) if _shows_a_score(options) else nullcontext():
                import_module(f".commands.{options.command}", __package__).run(options)
            if sys.stdout:
                sys.stdout.flush()
    except KeyboardInterrupt:
        print(interrupts.MESSAGE, file=sys.stderr)
        return interrupts.STATUS
    except Exception as error:
        _report(error)
        return 1
    return 0


def _shows_a_score(options: argparse.Namespace) -> bool:
    return options.command in ("follow", "serve") and bool(options.score) and not getattr(options, "headless", False)


def _report(error: Exception) -> None:
    if not isinstance(error, BrokenPipeError):  # `head` has seen enough
        print(f"leafturn: {describe(error)}", file=sys.stderr)
    try:
        print(end="", flush=True)
    except OSError:  # or Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
