"""What the controller asks of a scene."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from PIL import Image

from ....follower.position import Position
from ....models.performance import Note
from ....offline.scores.pages.document import Document
from ..commands import Command, Show
from ..score.leafing import Leafing
from ..session import ScreenState
from ..snapshot import Panel, Picture, SceneSnapshot

Render = Callable[[int, int], Image.Image | None]  # given the room's width and height. Any thread may call it
OVERSAMPLING = 2  # of a small picture, whose staff lines would else be uneven
LEAST_PAGE = 700  # pixels. Below that, every hairline is drawn too thick
TALLEST_PAGE = 3000  # for a picture of a small part of it


class Export(NamedTuple):
    title: str
    write: Callable[[BinaryIO], None]  # it is slow, and any thread may call it


def render_part(document: Document, picture: Picture, width: int, height: int) -> Image.Image:
    left, top, right, bottom = picture.crop
    fitting = min(height / (bottom - top), width / (right - left) / document.aspect(picture.page))
    page = document.render(picture.page, min(max(round(OVERSAMPLING * fitting), LEAST_PAGE), TALLEST_PAGE))
    return page.crop((left * page.width, top * page.height, right * page.width, bottom * page.height))


class Scene(ABC):
    """A scene ignores whatever it does not override."""

    @property
    def title(self) -> str:
        return "leafturn"

    @property
    def document(self) -> Document | None:
        return None

    @property
    def may_be_replaced(self) -> bool:
        """By a score that is found by playing."""
        return False

    @property
    def keeps_awake(self) -> bool:
        """The screens may not sleep, however long the silence."""
        return self.sounding

    @property
    def sounding(self) -> bool:
        """A take is being played back."""
        return False

    @property
    def position(self) -> Position | None:
        return None

    @abstractmethod
    def snapshot(self, screen: ScreenState) -> SceneSnapshot: ...

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        """None for a topic that the scene has nothing on."""
        return None

    def picture(self, picture: Picture) -> Render:
        return lambda width, height: None

    def export(self) -> Export | None:
        """A PDF of the scene's own."""
        return None

    def leafing(self, screen: ScreenState) -> Leafing | None:
        return None

    def width_filled(self, screen: ScreenState) -> float | None:
        """The share of the screen's width that a page takes, if there are pages."""
        return None

    def cancel(self, screen: ScreenState) -> bool:
        """Whether there was something to give up."""
        return False

    def handle(self, screen: ScreenState, command: Command) -> None:
        """A command from a screen."""
        return

    def pedal(self, screen: str | None, command: Command) -> Command | None:
        """A pedal's command, for the screen with this name or else the first. There may be no screen at all.

        Returns a command that it stands for, if the scene cannot carry that out itself.
        """
        return None

    def hear(self, note: Note) -> None:
        """A key was struck."""
        return

    def tick(self) -> None:
        """Time has passed."""
        return

    def fit_screens(self) -> None:
        """A screen or a setting has changed."""
        return

    def close(self) -> None:
        """The scene has left the screens for good."""
        return
