"""A review on the screens."""

import json
import time
from pathlib import Path

import pytest
from music import PER_PAGE, performance_of, play, save_midi
from pianist import CHORDS, SHEET, Pianist

from leafturn.offline.scores.opening import open_document
from leafturn.ui.controller import commands, remote
from leafturn.ui.controller.commands import Cancel, Show, Topic
from leafturn.ui.controller.pencil.commands import TakePencil, Undo, Write
from leafturn.ui.controller.pencil.nibs import Nib
from leafturn.ui.controller.review.commands import Listen, LookAt
from leafturn.ui.controller.snapshot import ReviewSnapshot, ScoreSnapshot
from leafturn.ui.library.store import Store

WEEK = 7 * 24 * 3600
MISPLAYED = [[*chord[:-1], chord[-1] + (column == 30)] for column, chord in enumerate(CHORDS)]


def keep(played, weeks_ago=0):
    take = Store().new_take(open_document("book.pdf").content_key, time.time() - weeks_ago * WEEK)
    return save_midi(take, performance_of(played).notes)


def review(pianist, played):
    take = keep(played)
    pianist.do(commands.ReviewTake(take.name))
    for _ in range(3):  # for the other takes
        pianist.wait(0.5)
    return take


def labels(pianist):
    return [row.label for row in pianist.panel().rows]


def test_a_reviews_snapshots_are_immutable_values(pianist):
    review(pianist, play(MISPLAYED, range(60)) + play(MISPLAYED, range(60), 40))
    pianist.choose("every time")
    subjects = {Topic.REVIEW_BAR: "7", Topic.WRONG_NOTE: pianist.row("Bar 8").command.subject}
    for topic in list(Topic)[list(Topic).index(Topic.REVIEW) :]:
        pianist.do(Show(topic, subjects.get(topic, "")))
        snapshot = pianist.controller.snapshot("portrait")
        assert snapshot.panel.rows and hash(snapshot) == hash(pianist.controller.snapshot("portrait"))


def test_a_bar_that_a_lagging_screen_names_and_the_score_lacks_is_passed_over(pianist):
    review(pianist, play(CHORDS, range(60)))
    before = pianist.view()
    pianist.do(LookAt(len(SHEET.bars)))
    assert pianist.view() == before


def test_a_take_is_reviewed_exported_and_deleted(pianist, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / "Documents")
    year = time.strftime("%Y")
    pianist.play(range(PER_PAGE + 10, 2 * PER_PAGE - 4))
    before = pianist.controller.position, pianist.view()
    pianist.do(Show(Topic.TAKES))
    pianist.choose("End this take", year)
    assert isinstance(pianist.scene("landscape"), ReviewSnapshot)
    assert pianist.row("quarter notes a minute")
    assert pianist.controller.picture(pianist.row("Tempo by bar").picture)(600, 150).size == (600, 150)
    pianist.choose("Pages")
    assert pianist.pages() == [1]
    pianist.do(commands.Turn(1), commands.ExportReview(), commands.ExportReview())
    assert (pianist.pages(), pianist.scene().status.text[:8]) == ([2], "Exported")
    assert [len(open_document(path)) for path in (tmp_path / "Documents").iterdir()] == [2, 2]
    pianist.do(Cancel(), Show(Topic.TAKES))
    assert (pianist.controller.position, pianist.view()) == before
    pianist.press(year, "Delete")
    pianist.choose("Delete")
    assert (Store().takes(open_document("book.pdf").content_key), pianist.panel().title) == ([], "Takes")


def test_pencil_marks_show_in_a_review_and_can_be_undone_after_it(pianist):
    (layer,) = pianist.scene().music.layers
    pianist.do(TakePencil(), Write("stroke", layer.paper, Nib(), ((100, 100), (200, 120))))
    review(pianist, play(CHORDS, range(60)))
    pianist.do(Cancel(), Undo())
    for screen in ("portrait", "landscape"):
        assert isinstance(pianist.scene(screen), ReviewSnapshot)
        assert [mark.id for mark in pianist.scene(screen).music.layers[0].ink.marks] == ["stroke"]
    pianist.do(Cancel(), Undo())
    assert isinstance(pianist.scene(), ScoreSnapshot)
    assert pianist.scene().music.layers[0].ink is None


def test_one_tap_loops_a_passage(pianist):
    review(pianist, play(CHORDS, range(101)) + play(CHORDS, range(101, 150), 35))
    pianist.choose("Bars 25–26, p. 2")
    assert isinstance(pianist.scene(), ScoreSnapshot)
    assert (pianist.panel(), pianist.column, pianist.pages()[0]) == (None, 96, 1)
    assert "Loop: bars 25–26" in pianist.scene().status.text


def test_a_misread_note_is_put_right_for_good(pianist, leafturn, monkeypatch):
    keep(play(MISPLAYED, range(50)), weeks_ago=1)
    take = review(pianist, play(MISPLAYED, range(60)))
    edition = pianist.scene().music.document
    pianist.choose("every time", "Bar 8")
    pianist.do(pianist.panel().rows[-1].command)
    assert (pianist.panel().title, len(labels(pianist))) == ("The same every time", 1)
    assert pianist.scene().music.document != edition

    later = Pianist()
    with later.controller:
        later.open("book.pdf")
        assert follower_pitches(later, 30) == follower_pitches(pianist, 30) == MISPLAYED[30]
    monkeypatch.setattr("leafturn.ui.commands.review.read_with_progress", lambda *_: SHEET)
    assert leafturn("review", "book.pdf", take, "--output", "take.json")[0] == 0
    found = json.loads(Path("take.json").read_text())
    assert (found["wrong_notes"], found["recurring"], len(found["progress"])) == ([], [], 2)

    pianist.do(Cancel())
    pianist.point_at(8)
    pianist.choose("You said")
    assert follower_pitches(pianist, 30) == CHORDS[30]
    assert pianist.panel().rows[0].icon == "circle-dashed"


def follower_pitches(pianist, column):
    scene = pianist.controller._scene
    heads = getattr(scene, "score_scene", scene).stand._follower._search.leader.reference.heads
    return heads["pitch"][SHEET.heads["column"] == column].tolist()


def test_a_learnt_note_counts_as_wrong_and_is_not_asked_again(pianist):
    review(pianist, play(MISPLAYED, range(60)) + play(MISPLAYED, range(60), 40))
    assert "no wrong notes" in labels(pianist)[0]
    pianist.choose("every time", "Bar 8", "The page has")
    pianist.do(Show(Topic.REVIEW))
    assert "2 wrong notes" in labels(pianist)[0]
    assert not any("every time" in label for label in labels(pianist))


def test_progress_lists_the_weeks(pianist):
    keep(play(CHORDS, range(60), beat=0.6), weeks_ago=2)
    review(pianist, play(CHORDS, range(60), beat=0.5))
    pianist.choose("Progress")
    chart, *weeks = (row for row in pianist.panel().rows if not row.heading)
    assert [week.detail.split(", ")[1][:3] for week in weeks] == ["120", "100"]
    assert pianist.controller.picture(chart.picture)(600, 150).size == (600, 150)


def test_listening_from_a_bar_moves_the_cursor_turns_and_makes_no_take(pianist):
    review(pianist, play(CHORDS, range(120)))
    pianist.do(Cancel())
    pianist.point_at(19)
    pianist.choose("At 0:22")
    assert pianist.scene().music.cursor.bar == 19
    pianist.play(range(20))  # the keyboard echoes for six seconds
    assert (pianist.scene("landscape").music.cursor.bar, pianist.pages()[0]) == (23, 1)
    pianist.point_at(21)
    assert (pianist.scene().music.cursor.bar, pianist.panel()) == (21, None)
    pianist.wait(20)
    assert (pianist.scene().music.cursor, pianist.scene().status.lit) == (None, False)
    pianist.do(Cancel(), Show(Topic.TAKES))
    assert "End this take" not in labels(pianist)


@pytest.mark.parametrize(("outputs", "usual"), [(["Synth"], None), (["Midi Through", "Piano:in"], "Piano:in")])
def test_listening_is_through_the_keyboard_if_it_can_sound(pianist, monkeypatch, outputs, usual):
    used = []
    player = pianist.host.player
    monkeypatch.setattr(pianist.host, "midi_outputs", lambda: outputs)
    monkeypatch.setattr(pianist.host, "player", lambda *given: used.append(given[1]) or player(*given))
    review(pianist, play(CHORDS, range(60)))
    pianist.do(Listen(), Show(Topic.LISTEN_THROUGH))
    pianist.choose(outputs[0])
    pianist.do(Listen())
    assert used == [usual, outputs[0]]


def test_a_device_has_every_menu_of_a_review_and_no_path(pianist, tmp_path):
    review(pianist, play(MISPLAYED, range(60)) + play(MISPLAYED, range(61), 40) + play(CHORDS, range(61, 90), 63))
    pianist.choose("every time")
    question = pianist.row("Bar 8").command
    topics = (Topic.REVIEW, Topic.RECURRING, Topic.PROGRESS, Topic.LISTEN_THROUGH)
    for show in (*map(Show, topics), Show(Topic.REVIEW_BAR, "7"), question):
        pianist.do(show)
        snapshot = pianist.controller.snapshot("portrait")
        assert remote.allowed(show)
        assert remote.for_device(snapshot).panel == snapshot.panel is not None
        assert str(tmp_path) not in repr(snapshot)
