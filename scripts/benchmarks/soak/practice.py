"""Random practice through one controller, in simulated time. It fails on an exception, on growth, or on a hidden line.

Meanwhile files change, the instrument is unplugged, marks are drawn, screens come and go, and every menu is tried.
"""

import argparse
import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from leafturn import Sheet
from leafturn.ui.controller import commands
from leafturn.ui.controller.commands import Show, Topic
from leafturn.ui.controller.pencil.pencil import HOLD_SECONDS
from leafturn.ui.controller.scenes.playing import PlayingScene
from leafturn.ui.controller.snapshot import ScoreSnapshot

from ...common.report import table
from .growth import Holdings, grown, holdings
from .home import at_home
from .player import Chord, from_keyboard, from_microphone, pedal_press, practise
from .room import HOUR, WINDOW, Room
from .sight import FINISHED, TAKEN, TWIN, Sight, same_column
from .user import SHAPES, User, all_names

BEGINNING = 1.8e9  # seconds since 1970
STAGES = 8  # after each, what the process holds is measured
MEAN_CHORDS = 200  # of a passage
MEAN_PRESSES = 25  # of a spell of fiddling
PAUSES = (2, 3, 5, 5, 10, 20, 60, 120, 900)  # seconds between two things that the pianist does
MEDDLING_CHANCE = 1 / 150  # at each chord
UNPLUGGED_CHORDS = 20  # at most
PEDALS = (66, 67, 80)  # controllers
# These may be given in the middle of a phrase, and must not cost the line.
HARMLESS = (
    *(commands.Toggle(name) for name in ("night", "crop", "cursor", "keep_takes")),
    *(commands.Set("layout", layout) for layout in ("auto", "half", "two", "scroll")),
    *(commands.Zoom(1), commands.Zoom(-1), commands.ToggleBookmark(), commands.KeepTake(), commands.NumberBar(7)),
    *(Show(Topic.MARKS), Show(Topic.TAKES), Show(Topic.CONTENTS), commands.ToggleFullScreen()),
)
WRONG_SCORE = "wrong scores opened by playing"
FAULTS = ("exceptions", "growth", TAKEN, TWIN, FINISHED, WRONG_SCORE)


class Soak:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.user = User(room)
        self.holdings: list[Holdings] = []
        self._rng = room.rng

    def run(self, hours: float) -> None:
        room = self.room
        self.user.send(WINDOW, commands.AddToLibrary((str(room.home.music),)))
        activities = {
            self._play_what_is_open: 6,
            self._open_and_play: 2,
            self._play_another_score: 1,
            self._open_a_score: 1,
            self._play_a_setlist: 0.5,
            self._fiddle: 4,
            self._fiddle_in_the_library: 1.5,
            self._review: 0.15,
            self._press_a_pedal: 0.5,
            self._draw: 1,
            self._change_a_file: 1,
            self.user.change_screens: 2,
        }
        for stage in range(1, STAGES + 1):
            while room.now < stage / STAGES * hours * HOUR:
                (activity,) = self._rng.choices(list(activities), list(activities.values()))
                room.attempt(activity if room.screens else self._without_a_screen)
                room.wait(self._rng.choice(PAUSES))
            self._measure()
            print(f"{room.now / HOUR:.1f} hours, {sum(map(len, room.faults.values()))} faults", file=sys.stderr)
        for growth in grown(self.holdings):
            room.fault("growth", growth)

    def _measure(self) -> None:
        """At the library, with only the window."""
        room = self.room
        for screen in room.screens:
            room.controller.remove_screen(screen)
        room.screens = [WINDOW]
        room.controller.set_screen(WINDOW, SHAPES[0])
        for _ in range(2):  # something may have been on its way
            self.user.send(WINDOW, commands.ShowLibrary())
            room.wait(max(PAUSES))
        self.holdings.append(holdings())
        if len(room.host.sources) > 1:
            room.fault("growth", f"{len(room.host.sources)} devices are open")

    # Between the playing

    def _screen(self) -> str:
        return self._rng.choice(self.room.screens)

    def _without_a_screen(self) -> None:
        self._press_a_pedal()
        self._play_another_score()
        self.user.change_screens()

    def _fiddle(self) -> None:
        self._rng.shuffle(self.room.screens)
        for _ in range(1 + int(self._rng.expovariate(1 / MEAN_PRESSES))):
            if self.room.screens:
                self.user.fiddle()
            if self._rng.random() < 0.02:
                self._rng.choice([self.user.change_screens, self._change_a_file, self._press_a_pedal])()
            self.room.tick(self._rng.uniform(0, 2) ** 2)

    def _fiddle_in_the_library(self) -> None:
        self.user.send(self._screen(), commands.ShowLibrary())
        self._fiddle()

    def _review(self) -> None:
        self._play_what_is_open()
        self.room.wait(HOLD_SECONDS)
        if self.room.screens and (score := getattr(self.room.scene, "score", None)) and (takes := score.takes.stored()):
            self.user.send(self._screen(), commands.ReviewTake(takes[0].name))
            if self._rng.random() < 0.3:
                self._change_a_file()
            self.room.wait(2)
            self._fiddle()
            if self.room.screens:
                self.user.send(self.room.screens[-1], Show(Topic.RECURRING))
            self._fiddle()

    def _open_a_score(self) -> None:
        entries = self.room.session.library.catalogue.entries
        if WINDOW in self.room.screens:
            self.user.send(WINDOW, commands.Open((str(self._rng.choice(sorted(self.room.home.files))),)))
        elif entries:
            self.user.send(self._screen(), commands.OpenEntry(self._rng.choice(entries).key))

    def _open_and_play(self) -> None:
        self._open_a_score()
        self.room.wait(2)
        self._play_what_is_open()

    def _play_a_setlist(self) -> None:
        library, screen = self.room.session.library, self._screen()
        self.user.send(screen, commands.ShowLibrary())
        if not library.catalogue.setlists:
            self.user.send(screen, commands.NewSetlist())
        setlist, *others = self._rng.sample(library.catalogue.setlists, len(library.catalogue.setlists))
        for other in others[2:]:
            self.user.send(screen, commands.DeleteSetlist(other.id))
        for entry in library.catalogue.entries:
            if self._rng.random() < 0.2:
                self.user.send(screen, commands.ToggleItem(setlist.id, entry.key))
        self.user.send(screen, commands.PlaySetlist(setlist.id))

    def _press_a_pedal(self) -> None:
        self.room.note("a pedal")
        for heard in pedal_press(self._rng.choice(PEDALS), self.room.now):
            self.room.hear(heard)

    def _draw(self) -> None:
        screen = self._screen()
        for _ in range(self._rng.randint(1, 6)):
            self.user.draw(screen)
            self.room.tick(self._rng.random())

    def _change_a_file(self) -> None:
        self.room.counts["changes of files"] += 1
        self.room.note(self.room.home.change(self._rng))

    # Playing

    def _get_ready(self) -> None:
        """Close the menus, and let the music be followed."""
        room = self.room
        for screen in room.screens:
            while room.snapshot(screen).panel:
                self.user.send(screen, commands.Cancel())
            if _pressable(room, screen, commands.StopPicking()) or room.scene.position is None:
                self.user.send(screen, commands.Cancel())
            if _pressable(room, screen, commands.ToggleFreeze(), on=True):
                self.user.send(screen, commands.ToggleFreeze())
        room.wait(HOLD_SECONDS + 1)

    def _play_what_is_open(self) -> None:
        self._get_ready()
        room, rng = self.room, self._rng
        scene = room.scene
        if not isinstance(scene, PlayingScene) or not scene.ready:
            self._open_a_score()
            return
        key, stand = scene.document.content_key, scene.stand
        version = room.home.version(key)
        sheet = version.sheet if version and scene.pages.pending else stand.sheet  # the pages have all their notes
        allowed = (not scene.pages.pending and stand._within) or range(len(sheet.columns))
        line = rng.choice(stand.layout_on(self._screen()).strips or [0])
        in_sight = int(stand.sheet.columns["strip"][:-1].searchsorted(line))
        starts = [same_column(column, stand.sheet, sheet) for column in (stand.position.column, in_sight)]
        (column,) = rng.choices([*starts, rng.choice(allowed), allowed[0]], [3, 3, 1, 1])
        self._play(key, sheet, column, allowed)

    def _play_another_score(self) -> None:
        """From memory, whatever is on the stand."""
        self._get_ready()
        version = self.room.home.files[self._rng.choice(sorted(self.room.home.files))]
        columns = range(len(version.sheet.columns))
        self._play(version.key, version.sheet, self._rng.choice([0, self._rng.choice(columns)]), columns)

    def _play(self, key: str, sheet: Sheet, column: int, allowed: range) -> None:
        room, rng = self.room, self._rng
        room.note(f"playing {room.home.piece_of(key)} from column {column}")
        sight = Sight(room, sheet)
        scene = room.scene
        unplugged = 0
        for chord in islice(practise(sheet, column, allowed, rng), int(rng.expovariate(1 / MEAN_CHORDS))):
            room.tick(chord.after)
            if room.scene is not scene:
                scene = room.scene
                self._judge_find(key)
            if rng.random() < MEDDLING_CHANCE:
                unplugged = self._meddle(sight)
            room.host.plug(unplugged <= 0)
            unplugged -= 1
            if room.host.plugged_in and self._is_followed(key, chord):
                sight.look(chord)
            else:
                sight.forget()
            self._strike(chord)
        room.host.plug(True)

    def _is_followed(self, key: str, chord: Chord) -> bool:
        scene = self.room.scene
        if not isinstance(scene, PlayingScene) or scene.document.content_key != key:
            return False
        if not scene.ready or (scene.pages.pending and scene.stand._within):
            return False
        return scene.stand._within is None or chord.column in scene.stand._within

    def _strike(self, chord: Chord) -> None:
        room = self.room
        room.counts["chords"] += 1
        room.counts["notes"] += len(chord.pitches)
        if room.session.instrument.microphone is None:
            shift = room.session.settings.transposition
            playing = from_keyboard([pitch + shift for pitch in chord.pitches], room.now)
        else:
            playing = from_microphone(chord.pitches, room.now, self._rng)
        for heard in playing:
            room.hear(heard)

    def _meddle(self, sight: Sight) -> int:
        """In the middle of a phrase. Returns the chords for which the instrument is unplugged."""
        room = self.room
        match self._rng.choice(["command", "command", "screens", "file", "pencil", "cable"]):
            case "command" if room.screens:
                self.user.send(self._screen(), self._rng.choice(HARMLESS))
            case "screens":
                self.user.change_screens()
            case "file":
                self._change_a_file()
            case "pencil" if room.screens:
                screen = self._screen()
                self.user.draw(screen)
                self.user.send(screen, commands.Cancel())
                self.user.draw(screen)
                if room.snapshot(screen).panel:
                    self.user.send(screen, commands.Cancel())
                sight.held_until[screen] = room.now + HOLD_SECONDS
            case "cable":
                room.note("unplugged")
                room.counts["unpluggings"] += 1
                return self._rng.randint(1, UNPLUGGED_CHORDS)
        return 0

    def _judge_find(self, played: str) -> None:
        room = self.room
        if room.screens and room.scene.document and _pressable(room, room.screens[0], commands.GoBack()):
            room.counts["scores opened by playing"] += 1
            opened = room.home.piece_of(room.scene.document.content_key)
            if room.home.piece_of(played) not in (opened, None):  # a setlist is no one piece
                room.fault(WRONG_SCORE, f"{opened} was opened")


def _pressable(room: Room, screen: str, command: commands.Command, *, on: bool = False) -> bool:
    scene = room.snapshot(screen).scene
    buttons = (scene.offer, *scene.buttons) if isinstance(scene, ScoreSnapshot) else ()
    return any(button and (button.command, button.on) == (command, on) for button in buttons)


def soak(scores: Sequence[Path], hours: float, seed: int) -> Soak:
    with at_home(scores) as home:
        room = Room(home, seed)
        with patch("time.time", lambda: BEGINNING + room.now), room.controller:
            done = Soak(room)
            done.run(hours)
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, nargs="+", help="PDFs, each of other music")
    parser.add_argument("--hours", type=float, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--examples", type=int, default=1, help="of each kind of fault")
    options = parser.parse_args()
    done = soak(options.scores, options.hours, options.seed)
    faults = done.room.faults
    for kind, stories in faults.items():
        for story in stories[: options.examples]:
            print(f"\n{kind.capitalize()}:\n{story}")
    table(("What happened", "Times"), sorted(done.room.counts.items()))
    table(("After stage", *Holdings._fields), ((stage, *held) for stage, held in enumerate(done.holdings, 1)))
    table(("Fault", "Times"), ((kind, len(faults[kind])) for kind in FAULTS))
    print(f"\nNever sent: {', '.join(sorted(all_names() - set(done.user.sent))) or 'nothing'}.")
    print(f"It took {time.process_time():.0f} s of the processor.")
    raise SystemExit(any(faults.values()))


if __name__ == "__main__":
    main()
