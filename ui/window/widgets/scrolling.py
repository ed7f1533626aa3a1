"""An area that scrolls: under a finger at once, and by the wheel or the keys in a short glide."""

from pygame import Rect

GLIDE_SECONDS = 0.25
FLING_SECONDS = 0.7
LAST_FRAME_SECONDS = 0.05  # for which drawing goes on after a glide, so that it comes to rest
EASING = 3  # the power by which a glide slows down
OVERLAP = 0.15  # of the area, which stays in sight when it is paged


class Scroller:
    """Distances are in pixels from the top of its content."""

    def __init__(self) -> None:
        self.area = Rect()
        self.offset = 0  # in the last frame
        self.most = 0
        self._start = 0.0
        self._goal = 0.0
        self._began = -float("inf")
        self._seconds = GLIDE_SECONDS

    def lay_out(self, area: Rect, height: int, now: float) -> None:
        """Take the room and the content's height for this frame."""
        self.area = area
        self.most = max(height - area.height, 0)
        self._goal = self._within(self._goal)
        left = max(1 - (now - self._began) / self._seconds, 0)
        self.offset = round(self._within(self._goal + (self._start - self._goal) * left**EASING))

    def moving(self, now: float) -> bool:
        return now < self._began + self._seconds + LAST_FRAME_SECONDS

    def jump(self, offset: float) -> None:
        self._start = self._goal = self._within(offset)
        self._began = -float("inf")

    def start_at(self, offset: float) -> None:
        """Before the content's height is known."""
        self._start = self._goal = offset

    def glide(self, distance: float, now: float) -> None:
        self._glide_to(self._goal + distance, now, GLIDE_SECONDS)

    def page(self, pages: int, now: float) -> None:
        self.glide(pages * (1 - OVERLAP) * self.area.height, now)

    def fling(self, speed: float, now: float) -> None:
        """Go on at the speed of a finger that has let go, in pixels a second."""
        self._glide_to(self._goal + speed * FLING_SECONDS / EASING, now, FLING_SECONDS)

    def reveal(self, drawn: Rect, now: float) -> None:
        """Bring in something that lay there in the last frame."""
        top = drawn.top - self.area.top + self.offset
        goal = min(max(self._goal, top + drawn.height - self.area.height), top)
        self._glide_to(goal, now, GLIDE_SECONDS)

    def _glide_to(self, goal: float, now: float, seconds: float) -> None:
        self._start = self.offset
        self._goal = self._within(goal)
        self._began = now
        self._seconds = seconds

    def _within(self, offset: float) -> float:
        return min(max(offset, 0), self.most)
