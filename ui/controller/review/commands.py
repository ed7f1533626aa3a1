"""What a screen can ask of a review. Bars and heads are rows of the Sheet's."""

from ..commands import Command


class ReviewCommand(Command):
    pass


class LoopBars(ReviewCommand):
    """Leave the review, to play these bars again and again."""

    first: int
    last: int


class LookAt(ReviewCommand):
    bar: int


class Listen(ReviewCommand):
    time: float = 0.0  # on the take's clock


class StopListening(ReviewCommand):
    pass


class SayPitch(ReviewCommand):
    """What the page says, where this key was played for this head. It holds for the notes that are asked with it."""

    head: int
    pitch: int
    misread: bool


class DownloadReview(ReviewCommand):
    """Stands for ExportReview on a device, which fetches the PDF itself."""
