"""Someone who presses whatever the screens offer, at random, and who brings tablets and takes them away."""

from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path

from leafturn.follower.layout.geometry import Shape
from leafturn.ui.controller import commands, remote
from leafturn.ui.controller.commands import Command, Show, Topic
from leafturn.ui.controller.pencil import commands as pencil
from leafturn.ui.controller.snapshot import Menu, Prompt, ReviewSnapshot, ScoreSnapshot, Snapshot
from leafturn.ui.library.marks import Place
from leafturn.ui.screens.keys import command_for

from .room import WINDOW, Room

SHAPES = [Shape(*size) for size in ((1000, 1400), (1920, 1030), (820, 1130), (1180, 770), (390, 790), (1280, 750))]
TEXTS = ("", "Recital", " lesson ", "é", "שיר", "ソナタ", "3", "0", "99999999", "a'; --", "../..", "x" * 300)
KEYS = (
    *"gjpflrbkde12345ocmtvin[]+-?",
    "left",
    "right",
    "home",
    "end",
    "backspace",
    "return",
    "ctrl+z",
    "ctrl+y",
    "f11",
)
MOST_TABLETS = 2  # at once
NEW_TABLET_CHANCE = 0.1
STALE_CHANCE = 0.05  # that a screen lags, and sends what it offered a while ago
KEY_CHANCE = 0.1
TAP_CHANCE = 0.1
PICKING_CHANCE = 0.7  # of a tap, while a bar is asked for
WILD_CHANCE = 0.15  # that a press is outside the menu that is open
# These take seconds of the processor, and so are mostly passed over.
CHANCES = {commands.PlayDemo: 0.1, commands.ExportReview: 0.03, pencil.ExportMarks: 0.05, commands.ReviewTake: 0.5}


class User:
    """`sent` counts the commands, by their names or their topics."""

    def __init__(self, room: Room) -> None:
        self.sent: Counter[str] = Counter()
        self._room = room
        self._rng = room.rng
        self._seen: deque[Command] = deque(maxlen=50)

    def send(self, screen: str, command: Command) -> None:
        self.sent[_name(command)] += 1
        self._room.send(screen, command)
        if not isinstance(command, Show) and (showing := self._room.session.screens[screen].showing):
            self.sent[showing.topic] = self.sent[showing.topic] or 1  # some menus are opened by a tap

    def fiddle(self) -> None:
        """One press, tap, key or answer, on any screen."""
        screen = self._rng.choice(self._room.screens if self._rng.random() < WILD_CHANCE else self._room.screens[-1:])
        snapshot = self._shown(screen)
        command = self._next_command(snapshot)
        if command is None or not self._is_at_home(command) or self._rng.random() > CHANCES.get(type(command), 1):
            return
        if isinstance(snapshot.panel, Prompt) and isinstance(command, commands.Answer):
            self.sent[_name(snapshot.panel.command)] += 1
        rows = (
            [row.command for row in panel.rows] if isinstance(panel := self._room.snapshot(screen).panel, Menu) else []
        )
        if command in rows and self._rng.random() < 0.5:
            self.sent[_name(command)] += 1
            command = commands.Choose(rows.index(command))
        self.send(screen, command)

    def draw(self, screen: str) -> None:
        """One gesture, with any tool."""
        rng = self._rng
        self.send(screen, pencil.TakePencil(rng.choice(list(pencil.Tool))))
        scene = self._room.snapshot(screen).scene
        if not (isinstance(scene, ScoreSnapshot) and scene.pencil and scene.music.layers):
            return
        paper = rng.choice(scene.music.layers).paper
        left, top, width, height = paper.shown
        points = [(left + width * rng.random(), top + height * rng.random()) for _ in range(rng.randint(1, 4))]
        name = rng.randbytes(8).hex()
        self.send(screen, pencil.HoldStill())
        self.send(screen, pencil.Write(name, paper, scene.pencil.nib, tuple(points)))
        if isinstance(self._room.snapshot(screen).panel, Prompt):
            self.send(screen, commands.Answer(rng.choice(TEXTS)))

    def change_screens(self) -> None:
        """One comes, goes or is turned round. With no window, it is `leafturn serve`."""
        room, rng = self._room, self._rng
        controller = room.controller
        room.counts["changes of screen"] += 1
        action = rng.choice(["add", "remove", "reshape"]) if room.screens else "add"
        name, device = rng.choice(room.screens or [WINDOW]), None
        if action == "add" and WINDOW not in room.screens:
            name = WINDOW
        elif action == "add" and len(room.screens) <= MOST_TABLETS:
            devices = controller.sharing.devices
            if not devices.paired() or rng.random() < NEW_TABLET_CHANCE:
                devices.add("Tablet")
            *old, device = devices.paired()
            for forgotten in old[:-MOST_TABLETS]:
                devices.remove(forgotten.id)
            name = f"device {device.id}.{rng.randint(1, 2)}"
        shape = rng.choice(SHAPES)
        room.note(f"{action} {name}, {shape}")
        if action == "remove":
            room.screens.remove(name)
            room.attempt(controller.remove_screen, name)
        else:
            room.screens += [name] * (name not in room.screens)
            room.attempt(controller.set_screen, name, shape, device)

    def _shown(self, screen: str) -> Snapshot:
        snapshot = self._room.snapshot(screen)
        hash(snapshot.panel)  # a menu that could be changed is a fault
        if screen == WINDOW:
            return snapshot
        self._room.controller.leafing(screen)
        return remote.for_device(snapshot)

    def _next_command(self, snapshot: Snapshot) -> Command | None:
        rng = self._rng
        panel = snapshot.panel
        if self._seen and rng.random() < STALE_CHANCE:
            return rng.choice(self._seen)
        if rng.random() < KEY_CHANCE:
            return command_for(rng.choice(KEYS), snapshot) or self._unlisted()
        if isinstance(panel, Prompt):
            return commands.Answer(str(rng.randint(0, 40)) if panel.digits else rng.choice(TEXTS))
        scene = snapshot.scene
        tap_chance = PICKING_CHANCE if _is_asking(snapshot) else TAP_CHANCE
        if isinstance(scene, ScoreSnapshot | ReviewSnapshot) and rng.random() < tap_chance:
            band = rng.choice(scene.music.bands).band
            return commands.PointAt(Place(band.page, rng.random(), rng.uniform(band.top, band.bottom)), rng.random())
        offered = list(_commands_in(panel if panel and rng.random() > WILD_CHANCE else scene)) or [commands.Cancel()]
        self._seen.append(rng.choice(offered))
        # What has seldom been tried comes first, or most presses would be spent on the long lists.
        return rng.choices(offered, [1 / (1 + self.sent[_name(command)]) ** 0.5 for command in offered])[0]

    def _unlisted(self) -> Command:
        """What no snapshot offers."""
        rng = self._rng
        paths = tuple(map(str, rng.sample(sorted(self._room.home.files), 1)))
        return rng.choice(
            [
                commands.Search(rng.choice(TEXTS)),
                commands.Drop(paths),
                commands.Drop((str(self._room.home.music),)),
                commands.ShowButtons(),
                commands.PageFailed("A page could not be drawn"),
                pencil.RefuseWrite(rng.randbytes(8).hex()),
            ]
        )

    def _is_at_home(self, command: Command) -> bool:
        """The folders above are the real computer's."""
        paths = [command.subject] if isinstance(command, Show) and command.topic == Topic.FOLDER else []
        return all(Path(path).is_relative_to(self._room.home.folder) for path in paths if path)


def all_names() -> set[str]:
    """Of every command and menu that there is."""

    def kinds(kind: type) -> Iterator[type]:
        for subclass in kind.__subclasses__():
            yield from kinds(subclass) if subclass.__subclasses__() else [subclass]

    return {kind.__name__ for kind in kinds(Command) if kind is not Show} | set(Topic)


def _name(command: Command) -> str:
    return command.topic if isinstance(command, Show) else type(command).__name__


def _is_asking(snapshot: Snapshot) -> bool:
    scene = snapshot.scene
    return (
        isinstance(scene, ScoreSnapshot) and scene.offer is not None and scene.offer.command == commands.StopPicking()
    )


def _commands_in(value: object) -> Iterator[Command]:
    if isinstance(value, Command):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from _commands_in(part)
