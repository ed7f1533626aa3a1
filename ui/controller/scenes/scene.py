"""What the controller asks of a scene."""

from abc import ABC, abstractmethod

from ....follower.position import Position
from ....models.performance import Note
from ....offline.scores.pages.document import Document
from ..commands import Command, Show
from ..session import ScreenState
from ..snapshot import Panel, SceneSnapshot


class Scene(ABC):
    """A scene ignores whatever it does not override."""

    title = "leafturn"
    document: Document | None = None

    @property
    def position(self) -> Position | None:
        return None

    @abstractmethod
    def snapshot(self, screen: ScreenState) -> SceneSnapshot: ...

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        """None for a topic that the scene has nothing on."""
        return None

    def width_filled(self, screen: ScreenState) -> float | None:
        """The share of the screen's width that a page takes, if there are pages."""
        return None

    def cancel(self) -> bool:
        """Whether there was something to give up."""
        return False

    def handle(self, screen: ScreenState, command: Command) -> None:
        """A command from a screen."""
        return

    def pedal(self, screen: str | None, command: Command) -> None:
        """A pedal's command. It turns the screen with this name, or the first; there may be no screen at all."""
        return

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
