"""Which of a library's scores is being played, and where."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from music import PER_PAGE, invented_chords, lead_sheet, performance_of, play, sheet_of

from leafturn import Note
from leafturn.follower.search.cells import cells_of
from leafturn.follower.search.index import Index
from leafturn.follower.search.search import LibrarySearch
from leafturn.offline.finding.takes import passages_in

MUSIC = {f"piece {seed}": invented_chords(400, seed) for seed in range(12)}
SHEETS = {name: sheet_of(chords) for name, chords in MUSIC.items()}
WANTED = "piece 7"


def index_of(**more):
    return Index({name: cells_of(sheet) for name, sheet in (SHEETS | more).items()})


INDEX = index_of()


def notes_of(chords, columns, **timing):
    return performance_of(play(chords, columns, **timing)).notes


def first_match(notes, index=INDEX, preferred=(), open_key=None):
    """With the number of notes that it took."""
    search = LibrarySearch(index, preferred)
    for count, note in enumerate(notes, 1):
        if match := search.hear(note, open_key):
            return match, count
    return None, len(notes)


def misread(sheet, share):
    heads = sheet.heads.copy()
    heads["pitch"] += np.random.default_rng(0).random(len(heads)) < share
    return replace(sheet, heads=heads)


@pytest.mark.parametrize("start", [0, 130, 371])
def test_a_few_notes_from_anywhere_name_the_score_and_where_they_began(start):
    notes = notes_of(MUSIC[WANTED], range(start, 400))
    match, count = first_match(notes)
    assert (match.key, match.column, match.notes) == (WANTED, start, tuple(notes[:count]))
    assert count <= 16


def with_slips(notes, rng):
    return [note._replace(pitch=note.pitch + rng.choice([-2, 1]) * (rng.random() < 0.15)) for note in notes]


def with_false_onsets(notes, rng):
    false = [Note(note.time + 0.1, rng.randint(40, 90), certainty=rng.uniform(0.05, 0.6)) for note in notes]
    return sorted([note._replace(certainty=rng.uniform(0.7, 0.99)) for note in notes] + false)


PLAYERS = {
    "right hand": lambda notes, _: [note for note in notes if note.pitch >= 60],
    "left hand": lambda notes, _: [note for note in notes if note.pitch < 60],
    "wrong notes": with_slips,
    "dropped notes": lambda notes, rng: [note for note in notes if rng.random() > 0.15],
    "a pause before every chord": lambda notes, _: [note._replace(time=8 * note.time) for note in notes],
    "through a microphone": with_false_onsets,
}


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("start", [40, 200])
def test_any_way_of_playing_is_found_and_followed(player, start):
    notes = PLAYERS[player](notes_of(MUSIC[WANTED], range(start, start + 40)), random.Random(start))
    search = LibrarySearch(INDEX)
    matches = [match for note in notes if (match := search.hear(note))]
    assert {match.key for match in matches} == {WANTED}
    assert start + 37 <= matches[-1].follower(SHEETS[WANTED]).position.column < start + 40


def test_misread_accidentals_cost_only_a_few_notes():
    index = index_of(**{WANTED: misread(SHEETS[WANTED], 0.2)})
    match, count = first_match(notes_of(MUSIC[WANTED], range(100, 200)), index)
    assert (match.key, count <= 24) == (WANTED, True)


def test_a_lead_sheets_tune_is_found_over_any_accompaniment():
    tune = [chord[-1:] for chord in invented_chords(200, 50)]
    rng = random.Random(0)
    notes = notes_of([rng.sample(range(40, 59), 3) + chord for chord in tune], range(60, 90))
    match, _ = first_match(notes, index_of(song=lead_sheet(tune)))
    assert (match.key, match.column) == ("song", 60)
    assert first_match(notes, index_of(song=sheet_of(tune)))[0] is None  # on two staves, all that is played is printed


@pytest.mark.parametrize("library", [INDEX, Index({WANTED: cells_of(SHEETS[WANTED])}), Index({})])
def test_music_that_is_not_there_finds_nothing(library):
    assert first_match(notes_of(invented_chords(600, 99), range(600)), library)[0] is None


C_MAJOR = [pitch for pitch in range(48, 85) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]
EXERCISES = {
    "scale": [[pitch] for pitch in C_MAJOR + C_MAJOR[-2:0:-1]],
    "scale in octaves": [[pitch - 12, pitch] for pitch in C_MAJOR + C_MAJOR[-2:0:-1]],
    "chromatic scale": [[pitch] for pitch in range(50, 90)],
    "scale in thirds": [list(pair) for pair in zip(C_MAJOR, C_MAJOR[2:])],
    "whole-tone scale": [[pitch] for pitch in range(40, 90, 2)],
    "arpeggio": [[pitch - 12, pitch] for pitch in (48, 52, 55, 60, 64, 67, 72, 76, 79, 76, 72, 67, 64, 60, 55, 52)],
    "trill": [[72], [74]] * 10,
    "one chord": [[48, 60, 64, 67]] * 10,
}


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_finds_nothing_though_a_score_begins_with_it(name):
    exercise = 3 * EXERCISES[name]
    index = index_of(study=sheet_of(exercise + invented_chords(100, 60)))
    assert first_match(notes_of(exercise, range(len(exercise)), beat=0.15), index)[0] is None


def test_other_music_before_a_pause_does_not_delay_the_next_piece():
    before = notes_of(invented_chords(100, 99), range(100))
    after = notes_of(MUSIC[WANTED], range(200, 300), start=before[-1].time + 2)
    match, count = first_match(before + after)
    assert (match.key, match.column, match.notes[0]) == (WANTED, 200, after[0])
    assert count - len(before) <= 16


def test_of_two_editions_the_preferred_one_is_found_though_it_was_read_worse():
    index = index_of(anthology=misread(sheet_of(invented_chords(150, 70) + MUSIC[WANTED]), 0.08))
    notes = notes_of(MUSIC[WANTED], range(100, 200))
    for preferred, column in ((["anthology", WANTED], 250), ([WANTED, "anthology"], 100)):
        match, _ = first_match(notes, index, preferred)
        assert (match.key, match.column) == (preferred[0], column)


def test_an_edition_too_garbled_to_be_known_as_one_only_delays_the_find():
    garbled = sheet_of([[*chord, 100] for chord in MUSIC[WANTED]])
    garbled.heads["confidence"][garbled.heads["pitch"] == 100] = 0.1
    index = index_of(garbled=garbled)
    assert not index.has_music_of("garbled", WANTED, 100)
    match, count = first_match(notes_of(MUSIC[WANTED], range(100, 200)), index, [WANTED])
    assert (match.key, count <= 40) == (WANTED, True)


def test_a_thick_book_that_has_a_passages_figures_here_and_there_is_no_edition():
    scattered = [chord for at in range(0, 400, 8) for chord in MUSIC[WANTED][at : at + 8] + invented_chords(100, at)]
    assert not index_of(book=sheet_of(scattered)).has_music_of("book", WANTED, 100)


def test_the_open_edition_is_kept_where_it_is_unreadable():
    smudged = [*MUSIC[WANTED][:100], *invented_chords(20, 71), *MUSIC[WANTED][120:]]
    index = index_of(smudged=sheet_of(smudged))
    notes = notes_of(MUSIC[WANTED], range(100, 120))
    assert first_match(notes, index)[0].key == WANTED
    assert first_match(notes, index, open_key="smudged")[0].key == "smudged"


def test_two_pieces_that_begin_alike_are_told_apart_only_where_they_part():
    index = index_of(variation=sheet_of(MUSIC[WANTED][:12] + invented_chords(300, 72)))
    notes = notes_of(MUSIC[WANTED], range(60))
    match, count = first_match(notes, index, preferred=["variation"])
    assert (match.key, count > len(notes_of(MUSIC[WANTED], range(12)))) == (WANTED, True)


def test_scores_come_and_go_in_the_middle_of_a_phrase():
    notes = notes_of(MUSIC[WANTED], range(100, 200))
    _, count = first_match(notes)
    search = LibrarySearch(INDEX)
    assert not any(search.hear(note) for note in notes[: count - 2])
    search.use(Index({name: INDEX.scores[name] for name in ("piece 9", WANTED, "piece 1")}))
    assert [search.hear(note) for note in notes[count - 2 : count]][-1].column == 100
    search.use(Index({"piece 9": INDEX.scores["piece 9"]}))
    assert not any(search.hear(note) for note in notes[count:])


def test_keys_that_no_piano_has_and_a_score_of_one_note():
    index = index_of(tiny=sheet_of([[60]]), beyond=sheet_of([[5], [120]]), ends=sheet_of([[21], [108]]))
    assert first_match([Note(pitch / 5, pitch) for pitch in range(128)], index)[0] is None


def test_a_take_is_told_as_passages_with_their_pages_and_times():
    first = play(MUSIC["piece 2"], range(PER_PAGE - 20, 2 * PER_PAGE + 20))
    segue = play(MUSIC[WANTED], range(4 * PER_PAGE, 4 * PER_PAGE + 50), start=first[-1][0].time + 0.3)
    stranger = play(invented_chords(150, 99), range(150), start=60)
    again = play(MUSIC[WANTED], range(40), start=110)
    take = performance_of(first + segue + stranger + again)
    passages = passages_in(take, INDEX, {name: Path(name) for name in SHEETS}, SHEETS.__getitem__)
    assert [(str(one.score), one.pages) for one in passages] == [("piece 2", (0, 1, 2)), (WANTED, (4,)), (WANTED, (0,))]
    for passage, played in zip(passages, (first, segue, again)):
        assert (passage.start, passage.end) == pytest.approx((played[0][0].time, played[-1][0].time), abs=0.7)
