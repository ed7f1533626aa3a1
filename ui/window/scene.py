"""What fills the window: the start screen, a score or a review."""

from typing import TYPE_CHECKING

from ...models.performance import Note
from .canvas import Canvas

if TYPE_CHECKING:
    from .app import App


class Scene:
    def __init__(self, app: "App") -> None:
        self.app = app

    def draw(self, canvas: Canvas, now: float) -> None:
        raise NotImplementedError

    def update(self, now: float) -> object:
        """Let time pass. The scene is drawn again whenever what this returns has changed."""

    def hear(self, note: Note, now: float) -> None:
        """A key was struck."""

    def press(self, key: str) -> bool:
        """Whether the key, by its name, did something."""
        return False

    def click(self, pixel: tuple[int, int]) -> None:
        """A click or a tap that met no button."""

    def turn(self, direction: int) -> None:
        """Forward (1) or back (-1)."""

    def close(self) -> None:
        """The scene has left the window."""
