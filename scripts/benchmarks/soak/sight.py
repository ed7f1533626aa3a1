"""Whether the player can see the line that they are playing. It goes by their truth and by the snapshots alone."""

from collections import deque

from leafturn import Sheet, State
from leafturn.follower.layout.geometry import ShownBand
from leafturn.ui.controller.snapshot import ScoreSnapshot
from leafturn.ui.library.marks import place_of

from .player import Chord, keys_by_column
from .room import Room

FOUND_AFTER = 8  # chords running at which the cursor is with the player
WITH_THE_PLAYER = 2  # columns
PATIENCE = 32  # chords after a restart, by which the line should be there even if the player has not been found
ALIKE = 0.7  # of the chords lately played, which another passage must have to be a twin
FROM_MEMORY = 2  # lines before those that the player turned to, which stay away by design

TAKEN = "lines taken away while they were played"
TWIN = "lines taken away for a twin passage"
FINISHED = "finished lines left in place of the one that was followed"


def same_column(column: int, sheet: Sheet, whole: Sheet) -> int:
    """The app's `sheet` lacks some pages while it is being read."""
    if len(sheet.columns) == len(whole.columns):
        return column
    return whole.column_near(*place_of(sheet, column)) or 0


class Sight:
    """Of one passage.

    Once the player has been found, and until they restart, no screen may take their line away, whatever other passage
    is like it. A line may come late only where the rules of turning say so: while the follower has lost the player,
    or after a sign where the music can go two ways. Those are counted, and so are the chords until the player is found.
    """

    def __init__(self, room: Room, sheet: Sheet) -> None:
        self.held_until: dict[str, float] = {}  # by screen, for the pencil
        self._room = room
        self._sheet = sheet
        self._lines = sheet.strips[["page", "top", "bottom", "left"]].tolist()
        self._line_of = sheet.columns["strip"].tolist()
        self._keys = keys_by_column(sheet)
        self._lately: deque[Chord] = deque(maxlen=PATIENCE)  # since the restart
        self._agreed = 0
        self._shown: dict[str, tuple[tuple[ShownBand, ...], set[int]]] = {}
        self._missing: set[str] = set()  # the screens that lacked the last chord's line
        self._turned = set(room.screens)  # by hand, as far as is known, and not caught up with since

    def forget(self) -> None:
        """The follower cannot know where the player is."""
        self._lately.clear()
        self._agreed = 0

    def look(self, chord: Chord) -> None:
        """Just before it is struck. The screens show what the last chord, and the time since, have made of them."""
        room = self._room
        position = room.controller.position
        assert position
        cursor = same_column(position.column, room.scene.stand.sheet, self._sheet)
        shown = {screen: self._lines_on(screen) for screen in room.screens}
        last = self._lately[-1].column if self._lately else chord.column
        with_player = position.state == State.FOLLOWING and abs(cursor - last) <= WITH_THE_PLAYER
        if self._agreed >= FOUND_AFTER:
            for screen in self._lacking(last, shown) - self._missing:
                room.fault(TWIN if self._is_twin(cursor) else TAKEN, self._story(screen, last, shown))
                self._missing.add(screen)
        else:
            self._agreed = self._agreed + 1 if with_player else 0
        if chord.restarts:
            self.forget()
        elif self._takes_a_deleted_jump(chord):
            room.counts["jumps taken that the user had deleted"] += 1
            self.forget()
        self._lately.append(chord)
        missing = self._lacking(chord.column, shown)
        if self._agreed >= FOUND_AFTER:
            room.counts["chords, once the player was found"] += 1
            room.counts["chords, once found, while pages were still being read"] += bool(room.scene.pages.pending)
            for screen in missing - self._missing:
                self._came_late(self._story(screen, chord.column, shown), with_player)
        elif missing and len(self._lately) == PATIENCE:
            twin = ", with the cursor at a twin passage" * self._is_twin(cursor)
            room.counts[f"chords out of sight long after a restart{twin}"] += 1
        self._missing = missing

    def _takes_a_deleted_jump(self, chord: Chord) -> bool:
        """A player who began during the reading knows nothing of the marks. To the follower this is a restart."""
        scene = self._room.scene
        if chord.jump is None or scene.pages.pending:
            return False
        return chord.jump not in scene.stand.sheet.jumps[["source", "target"]].tolist()

    def _came_late(self, story: str, with_player: bool) -> None:
        if any(chord.forks for chord in list(self._lately)[-FOUND_AFTER:]):
            self._room.counts["lines late after a written jump"] += 1
        elif not with_player:
            self._room.counts["lines late while the player was lost"] += 1
        else:
            self._room.fault(FINISHED, story)

    def _story(self, screen: str, column: int, shown: dict[str, set[int]]) -> str:
        played = [chord.column for chord in self._lately][-FOUND_AFTER:]
        return (
            f"{screen} had lines {sorted(shown[screen])} for column {column} in line {self._line_of[column]}, "
            f"after {played}. {self._room.controller.position}"
        )

    def _lacking(self, column: int, shown: dict[str, set[int]]) -> set[str]:
        """The screens that should have this column's line, and have not."""
        line = self._line_of[column]
        lacking = set()
        for screen, lines in shown.items():
            from_memory = screen in self._turned and 0 < min(lines, default=0) - line <= FROM_MEMORY
            if line in lines:
                self._turned.discard(screen)
            elif not from_memory and self._room.now > self.held_until.get(screen, 0):
                lacking.add(screen)
        return lacking

    def _lines_on(self, screen: str) -> set[int]:
        scene = self._room.snapshot(screen).scene
        assert isinstance(scene, ScoreSnapshot)
        bands = scene.music.bands
        if screen not in self._shown or self._shown[screen][0] is not bands:
            self._shown[screen] = bands, {line for part in bands for line in self._lines_in(part)}
        return self._shown[screen][1]

    def _lines_in(self, part: ShownBand) -> list[int]:
        """Those whose staves are whole."""
        band = part.band
        return [
            line
            for line, (page, top, bottom, left) in enumerate(self._lines)
            if page == band.page and band.top <= top and bottom <= band.bottom and band.left <= left < band.right
        ]

    def _is_twin(self, cursor: int) -> bool:
        if abs(cursor - self._lately[-1].column) < PATIENCE:
            return False
        there = [set(keys) for keys in self._keys[max(cursor - 2 * PATIENCE, 0) : cursor + WITH_THE_PLAYER]]
        return sum(set(self._keys[chord.column]) in there for chord in self._lately) >= ALIKE * len(self._lately)
