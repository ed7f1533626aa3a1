"""A little of the soak and of the kills, and that each of their checks can fail."""

import subprocess
import sys
from pathlib import Path

import pytest

from leafturn.follower.turner import Turner
from leafturn.ui.controller import commands
from leafturn.ui.controller.scenes.score import ScoreScene
from scripts.benchmarks.soak import practice, user
from scripts.benchmarks.soak.growth import grown, holdings
from scripts.benchmarks.soak.home import at_home
from scripts.benchmarks.soak.room import WINDOW, Room
from scripts.benchmarks.soak.sight import FINISHED, TAKEN

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and fork")


def test_half_an_hour_of_random_practice(demo, monkeypatch):
    monkeypatch.setattr(practice, "STAGES", 2)
    monkeypatch.setattr(practice, "PAUSES", (2, 5, 10))
    monkeypatch.setattr(practice, "grown", lambda _: [])  # so short a run is still loading its libraries
    monkeypatch.setattr(user, "CHANCES", dict.fromkeys(user.CHANCES, 0))
    room = practice.soak([demo.score], hours=0.5, seed=0).room
    assert dict(room.faults) == {}
    assert room.counts["chords, once the player was found"] > 100 < room.counts["commands"]


def turning_too_soon(turner, position, time):
    turner.bring_into_view(min(position.column + 150, len(turner._strip_of) - 1) if position.column > 30 else 0)


@pytest.mark.parametrize(
    ("owner", "method", "broken", "fault"),
    [
        (Turner, "update", lambda *_: None, FINISHED),
        (Turner, "update", turning_too_soon, TAKEN),
        (ScoreScene, "_after_note", lambda *_: 1 / 0, "exceptions"),
    ],
)
def test_the_soak_notices(demo, demo_sheet, monkeypatch, owner, method, broken, fault):
    monkeypatch.setattr(owner, method, broken)
    monkeypatch.setattr(practice, "MEAN_CHORDS", 10**9)
    monkeypatch.setattr(practice, "MEDDLING_CHANCE", 0)
    with at_home([demo.score]) as home:
        room = Room(home, seed=0)
        with room.controller:
            room.send(WINDOW, commands.Open((str(demo.score),)))
            room.wait(60)
            practice.Soak(room)._play(home.versions[0].key, demo_sheet, 0, range(200))
    assert room.faults[fault]


def test_growth_is_noticed_but_not_one_load():
    before = holdings()
    leak = [object() for _ in range(10_000)]
    after = holdings()
    assert after.objects - before.objects > len(leak) / 2
    assert grown([before._replace(objects=before.objects + stage * len(leak)) for stage in range(4)])
    assert not grown([before, before, after, after])


def test_kills_lose_nothing_and_a_loss_would_be_noticed(demo):
    code = """if True:
        import pathlib, sys
        from leafturn.ui.controller.pencil import pads
        from scripts.benchmarks.soak.kills import kill

        for _ in ("sound", "broken"):
            counts, losses = kill([pathlib.Path(sys.argv[1])], times=4, seed=0)
            print(counts["stroke"] > 0, sorted({loss.split()[2] for loss in losses}))
            pads.store_change = lambda *_: None
    """
    root = Path(__file__).parent.parent
    printed = subprocess.check_output([sys.executable, "-c", code, demo.score], text=True, cwd=root)
    assert printed.splitlines() == ["True []", "True ['stroke']"]
