"""Where slow work is done."""

from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum, auto
from typing import TypeVar

from ....offline.scores.reading import read_sheet
from .study import Read

T = TypeVar("T")


class Lane(Enum):
    """The work in one lane is done in order, and never waits for that in another."""

    OPENING = auto()  # a score's file, which must not wait for an export or a compiler
    ASKED = auto()  # whatever else the user is waiting for
    WRITING = auto()  # takes and places
    SCORE = auto()  # watching and recognising the open score
    LOOKING = auto()  # through the library's files
    READING = auto()  # the library's scores
    INDEX = auto()  # for finding a score by what is played
    SEARCH = auto()  # in that index, at each note


LASTING = (Lane.WRITING, Lane.SCORE)  # their work is finished before the program ends


class Labour:
    """Does all work at once, on the caller's thread. `read` makes a document's Sheet."""

    def __init__(self, read: Read = read_sheet) -> None:
        self.read_sheet = read

    def submit(self, work: Callable[[], T], lane: Lane = Lane.ASKED) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
        return future

    def apart(self, lane: Lane, function: Callable[..., T], *arguments: object) -> T:
        """From a lane's work: a call that may be made in another process, so that it holds none of our locks."""
        return function(*arguments)

    def release(self, lane: Lane) -> None:
        """The lane has no more use for its process."""
