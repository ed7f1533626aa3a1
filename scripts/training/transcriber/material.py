"""What sound is made from, split into a part to train on and a part that is kept out."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from leafturn.offline.performances.sound import read_sound

from ...common.inputs import files_in
from ...common.keeping import keep_archive
from . import voices
from .pianos import Piano, load_piano, make_pianos

KEPT_OUT_PIANO = "recorded-headroom"
KEPT_OUT_ROOMS = ("hotel_room", "paul_s_place", "unknown_house", "old_audio_engineering_club")
KEPT_OUT_SCORES = slice(121, None, 4)  # beyond the 120 that the starting weights were trained on
KEPT_OUT_NOISE = 0.25  # the end of each recording
# How often one piano of each kind is played.
PIANO_SHARES = {"recorded": 9.0, "revoiced": 1.8, "font": 2.2, "modelled": 0.8}
FEWEST_NOTES = 50  # of a score


@dataclass(frozen=True)
class Material:
    scores: list[np.ndarray]  # rows of start, end and pitch
    pianos: list[Piano]
    piano_shares: np.ndarray
    rooms: list[np.ndarray]  # impulse responses, from the direct sound on
    noises: list[np.ndarray]
    talk: np.ndarray


def score_notes(path: Path) -> np.ndarray:
    """Rows of start, end and pitch."""
    import pretty_midi  # these two are needed only while the material is prepared

    from leafturn.offline.scores.symbolic.typesetter import new_toolkit

    toolkit = new_toolkit({"breaks": "none", "expandNever": True})
    toolkit.loadData(path.read_text("utf-8"))
    midi = pretty_midi.PrettyMIDI(io.BytesIO(base64.b64decode(toolkit.renderToMIDI())))
    return np.array(sorted({(note.start, note.end, note.pitch) for part in midi.instruments for note in part.notes}))


def impulse_response(path: Path) -> np.ndarray:
    sound = read_sound(path)
    direct = int(np.argmax(np.abs(sound) > 0.25 * np.abs(sound).max()))
    return sound[max(direct - 8, 0) :]


def prepare(work: Path, training: Path, scores: Path, salamander: Path, seed: int) -> None:
    """Decode and render whatever `work` lacks. `training` has the folders pianos, rooms and noises."""

    def keep(name: str, folder: Path, pattern: str, read: Callable[[Path], np.ndarray]) -> None:
        keep_archive(work / name, lambda: {path.stem: read(path) for path in files_in(folder, pattern)})

    def talk() -> dict[str, np.ndarray]:
        return {"trained_on": voices.training_talk(seed), "kept_out": voices.piper_talk(voices.KEPT_OUT, seed)}

    make_pianos(work / "pianos", training / "pianos", salamander, seed)
    keep("scores.npz", scores, "*.krn", score_notes)
    keep("rooms.npz", training / "rooms", "*.flac", impulse_response)
    keep("noises.npz", training / "noises", "*.ogg", read_sound)
    keep_archive(work / "talk.npz", talk)


def pianos_in(folders: list[Path]) -> tuple[list[Piano], np.ndarray]:
    """And the share of the clips that each is to play."""
    shares = np.array([PIANO_SHARES[folder.name.split("-")[0]] for folder in folders])
    return [load_piano(folder) for folder in folders], shares / shares.sum()


@cache
def load_material(work: Path, kept_out: bool) -> Material:
    scores = np.load(work / "scores.npz")
    unheard = scores.files[KEPT_OUT_SCORES]
    chosen = [notes for name, notes in scores.items() if (name in unheard) == kept_out]
    folders = [path for path in sorted((work / "pianos").iterdir()) if (path.name == KEPT_OUT_PIANO) == kept_out]
    pianos, shares = pianos_in(folders)
    rooms = np.load(work / "rooms.npz")
    noises = [
        np.split(noise, [int((1 - KEPT_OUT_NOISE) * len(noise))]) for noise in np.load(work / "noises.npz").values()
    ]
    return Material(
        scores=[notes for notes in chosen if len(notes) >= FEWEST_NOTES],
        pianos=pianos,
        piano_shares=shares,
        rooms=[room for name, room in rooms.items() if name.startswith(KEPT_OUT_ROOMS) == kept_out],
        noises=[end if kept_out else beginning for beginning, end in noises],
        talk=np.load(work / "talk.npz")["kept_out" if kept_out else "trained_on"],
    )
