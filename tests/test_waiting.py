"""Work that takes a while, and what the user does meanwhile."""

import gc
import sqlite3
import sys
import weakref
from concurrent.futures import Future
from contextlib import closing
from unittest.mock import Mock

import pytest
from music import performance_of, play, save_midi
from pianist import CHORDS, write_book

from leafturn import LeafturnError, open_document
from leafturn.follower.layout.geometry import Shape
from leafturn.ui.controller import commands
from leafturn.ui.controller.pencil.commands import ExportMarks
from leafturn.ui.controller.scenes import review
from leafturn.ui.controller.snapshot import LibrarySnapshot, ScoreSnapshot
from leafturn.ui.library.store import DATABASE, Store
from leafturn.ui.library.upkeep.labour import Lane


def hold_up(pianist, slow_lane):
    """The lane's work is under way until the function that is returned is called."""
    at_once = pianist.host.submit
    waiting = []

    def submit(work, lane=Lane.ASKED):
        if lane != slow_lane:
            return at_once(work, lane)
        waiting.append((future := Future(), work))
        future.set_running_or_notify_cancel()
        return future

    def finish():
        for future, work in waiting:
            future.set_result(work())
            pianist.wait()

    pianist.host.submit = submit
    return finish


def ask_for_a_review(pianist):
    take = Store().new_take(pianist.controller.document.content_key)
    pianist.do(commands.ReviewTake(save_midi(take, performance_of(play(CHORDS, range(60))).notes).name))


def test_opening_waits_for_no_other_work_and_each_is_named_while_it_lasts(pianist):
    hold_up(pianist, Lane.ASKED)
    pianist.do(ExportMarks())
    pianist.open(write_book("other.pdf", 71))
    pianist.wait(60)
    assert (pianist.scene().title, pianist.scene().status.text) == ("other", "Exporting…")


@pytest.mark.parametrize(
    ("wish", "scene"), [(commands.ShowLibrary(), LibrarySnapshot), (commands.Cancel(), ScoreSnapshot)]
)
def test_a_score_that_was_slow_to_open_does_not_come_up_after_another_wish(pianist, wish, scene):
    finish = hold_up(pianist, Lane.OPENING)
    pianist.open(write_book("other.pdf", 71))
    assert pianist.scene().status.text == "Opening…"
    pianist.do(wish)
    finish()
    assert isinstance(pianist.scene(), scene) and "other" not in pianist.controller.snapshot("portrait").title


def test_a_review_does_not_come_up_over_a_file_that_has_changed_meanwhile(pianist, monkeypatch):
    monkeypatch.setattr(review, "Fermatas", fermatas := Mock(wraps=review.Fermatas))
    document = pianist.controller.document
    finish = hold_up(pianist, Lane.ASKED)
    ask_for_a_review(pianist)
    write_book(width=71)
    pianist.wait(2)
    with pytest.raises(LeafturnError, match="has just changed"):
        finish()
    assert isinstance(pianist.scene(), ScoreSnapshot)
    assert fermatas.call_args.args[0] is document  # and not the new file, which may still be unread


def test_a_review_closes_the_scores_menus_on_other_screens(pianist):
    finish = hold_up(pianist, Lane.ASKED)
    ask_for_a_review(pianist)
    pianist.do(commands.Show(commands.Topic.MARKS), on="landscape")
    finish()
    assert pianist.panel() and not pianist.panel("landscape")


def test_a_lagging_screen_cannot_remove_another_scores_jump(pianist):
    pianist.do(commands.RemoveJump(len(CHORDS) + 5, 0), commands.RemoveJump(7, 0))
    assert Store().marks(pianist.controller.document.content_key) == []


def test_a_bar_keeps_its_number_if_the_new_one_cannot_be_stored(pianist):
    pianist.do(commands.NumberBar(50))
    with closing(sqlite3.connect(Store().folder / DATABASE)) as database:
        database.execute("CREATE TRIGGER dying BEFORE INSERT ON marks BEGIN SELECT raise(ABORT, 'killed'); END")
    with pytest.raises(LeafturnError):
        pianist.do(commands.NumberBar(60))
    assert [mark.detail for mark in Store().marks(pianist.controller.document.content_key)] == [50]


def test_nothing_is_held_for_a_screen_that_has_gone(pianist):
    pianist.do(commands.ShowLibrary())
    pianist.controller.set_screen("visitor", Shape(700, 1000))
    pianist.scene("visitor")
    catalogue = weakref.ref(pianist.controller._session.library.catalogue)
    pianist.controller.remove_screen("visitor")
    pianist.do(commands.NewSetlist("Recital"))
    gc.collect()
    assert catalogue() is None


def test_nothing_is_held_for_a_pdf_that_is_closed():
    closer, unshared = open_document(write_book())._close, object()
    gc.collect()
    assert sys.getrefcount(closer) == sys.getrefcount(unshared)
