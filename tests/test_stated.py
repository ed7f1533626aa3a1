"""A symbolic score's notes, bars and jumps are those that its file states, and those that partitura reads."""

import mido
import numpy as np
import pytest
from lxml import etree
from music import bar, mei
from music import notes as mei_notes
from musicxml import (
    REPEAT_END,
    REPEAT_START,
    TIE_IN,
    TIE_OUT,
    attributes,
    back,
    barline,
    ending,
    hands,
    key,
    meter,
    note,
    notes,
    ornament,
    part,
    piano,
    saved,
    score,
    words,
)

from leafturn.models.sheet import JumpKind
from leafturn.offline import LeafturnError
from leafturn.offline.notes.score import read_score
from leafturn.offline.notes.unfolding import unfold

MUSIC = hands("C5", "C3")
TRILL = ornament("<trill-mark/>")
REPEAT, ENDING, DA_CAPO, DAL_SEGNO, CODA, FINE = list(JumpKind)[:6]

SCORES = {
    "an upbeat, chords, voices and a change of time": piano(
        note("G4", 6),
        note("C5") + note("E5", first="<chord/>") + note("") + back(24) + notes("G4 A4", voice=2),
        attributes(meter(6, 8)) + notes("D5 Eb5 F#5") + back(36) + note("", 18, staff=2) + note("D3", 18, staff=2),
        first=0,
    ),
    "triplets and other divisions": piano(
        notes("C5 D5 E5", 8), attributes("<divisions>5</divisions>") + notes("C5 D5 E5 F5 G5", 2), notes("A5 B5", 5)
    ),
    "graces": piano(note("C3", 24, staff=2) + back(24) + notes("A4 B4", first="<grace/>") + notes("C5 D5"), MUSIC),
    "hidden notes and cues": piano(note("C5", attributes='print-object="no"') + note("D5", first="<cue/>"), MUSIC),
    "ties, whole and broken": piano(
        note("C5") + note("D5", more=TIE_OUT),
        note("D5", more=TIE_IN + TIE_OUT) + note("D5", more=TIE_IN),
        note("E5", more=TIE_OUT) + note("F5", more=TIE_IN),
        notes("E5 E5"),
    ),
    "no staves declared": piano(MUSIC, hands("D5", "G2"), staves=""),
    "a key for each staff": piano(hands("F4", "F#3"), signatures=key(0, 1) + key(2, 2) + meter(2, 4)),
    "some ids": piano(note("C5", attributes='id="до"') + note("D5"), note("", 12) + note("E5", attributes='id="n9"')),
    "a gap, and comments": piano(
        "<forward><duration>12</duration></forward>" + note("C5"), attributes("<!-- -->") + MUSIC
    ),
    "tremolos": piano(
        note("C5", 24, ornament('<tremolo type="single">3</tremolo>')),
        "".join(
            note(n, 12, ornament(f'<tremolo type="{t}">2</tremolo>')) for n, t in (("C5", "start"), ("G5", "stop"))
        ),
    ),
}


@pytest.fixture
def read(tmp_path):
    return lambda text, name="s.musicxml": read_score(saved(tmp_path / name, text))


def jumps_of(found):
    return [jump[:3] for jump in [*found.jumps.tolist(), *found.fines.tolist()] if jump[3] == 1]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("text", SCORES.values(), ids=SCORES)
def test_musicxml_is_read_as_partitura_reads_it(read, text):
    partitura = pytest.importorskip("partitura")
    ours = read(text)
    whole = partitura.load_score(str(ours.path))[0]
    theirs = np.sort(whole.note_array(include_staff=True, include_pitch_spelling=True), order="id")
    found = ours.notes[np.argsort(ours.notes["name"])]
    for name, own in {"id": "name", "pitch": "pitch", "voice": "voice", "staff": "staff", "alter": "alter"}.items():
        assert found[own].tolist() == theirs[name].tolist()
    downbeat = ours.bars["beat"][ours.bars["lacking"] == 0][0]
    assert found["beat"] - downbeat == pytest.approx(theirs["onset_quarter"], abs=1e-5)
    assert found["beats"] == pytest.approx(theirs["duration_quarter"], abs=1e-5)
    assert ours.bars["number"].tolist() == [int(measure.name) for measure in whole.measures]
    assert ours.bars["beat"] - downbeat == pytest.approx(whole.quarter_map([each.start.t for each in whole.measures]))


def test_beats_in_the_bar_count_in_its_unit_and_an_upbeat_from_the_end(read):
    found = read(next(iter(SCORES.values())))
    assert found.notes["beat_in_bar"].tolist() == [2.5, 1, 1, 1, 2, 1, 3, 4, 5]
    assert found.bars[["number", "lacking", "count", "unit"]].tolist() == [(0, 1.5, 2, 4), (1, 0, 2, 4), (2, 0, 6, 8)]


def test_timewise_is_the_same_as_partwise(read):
    partwise = score(part(MUSIC, hands("D5", "G2")), part(notes("E4 F4"), notes("G4 A4"), staves=""))
    root = etree.fromstring(partwise)
    timewise = etree.Element("score-timewise")
    for measures in zip(*root.findall("part")):
        holder = etree.SubElement(timewise, "measure", measures[0].attrib)
        for number, measure in enumerate(measures):
            etree.SubElement(holder, "part", id=f"P{number}").extend(measure)
    found = read(etree.tostring(timewise, encoding="unicode")).notes
    assert found.tolist() == read(partwise).notes.tolist()
    assert found[["name", "pitch", "staff"]].tolist()[:3] == [("p0n1", 48, 2), ("p1n0", 64, 3), ("p0n0", 72, 1)]


def test_a_transposing_part_is_spelt_as_it_sounds(read):
    down = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic><octave-change>-1</octave-change></transpose>"
    found = read(piano(note("C5") + note("F#5", more=TRILL), signatures=key(1) + meter(2, 4), staves=down))
    assert found.notes[["pitch", "position", "alter", "above"]].tolist() == [(58, 27, -1, -1), (64, 30, 0, 65)]
    assert found.bars["key"].tolist() == [-1]
    assert found.notes["tune"].all()


def test_the_keys_of_ornaments_follow_the_key_the_bar_and_their_own_accidentals(read):
    flat = ornament("<turn/><accidental-mark>flat</accidental-mark>")
    start, stop = (ornament(f'<wavy-line type="{end}"/>') for end in ("start", "stop"))
    bars = note("E5", more=TRILL) + note("D5", more=flat), note("F5") + note("E5", more=TRILL)
    bars += note("A4", more=start) + note("B4"), note("C5", more=stop) + note("D5", more=start), notes("E5 G5")
    found = read(piano(*bars, signatures=key(1) + meter(2, 4))).notes
    assert found["above"].tolist() == [78, 75, -1, 77, 71, 72, 74, 76, -1, -1]
    assert found["below"].tolist()[:2] == [74, 72]


def test_both_chords_of_a_tremolo_have_its_whole_time(read):
    found = read(SCORES["tremolos"]).notes
    assert found[["tremolo", "ornament_start", "ornament_end"]].tolist() == [(True, 0, 2), (True, 2, 4), (True, 2, 4)]


def test_graces_lead_up_to_their_beat_in_order_and_the_tempo_gives_the_seconds(read):
    bars = words("Slow", 'tempo="60"') + notes("C5 D5"), notes("G5 F5", first="<grace/>") + note("E5", 24)
    found = read(piano(*bars)).notes
    assert found["pitch"].tolist() == [72, 74, 79, 77, 76]
    assert found["onset"] == pytest.approx([0, 1, 1.88, 1.94, 2])


def test_a_broken_chord_is_tied_over_its_gap_and_each_voice_to_itself(read):
    first = note("A3", 3, TIE_OUT, voice=2) + back(3) + note("A3", 24, TIE_OUT)
    second = note("A3", 3, TIE_IN, voice=2) + back(3) + note("A3", 24, TIE_IN)
    found = read(piano(first, second)).notes[["voice", "beat", "beats", "cue"]]
    assert found.tolist() == [(2, 0, 2.25, False), (1, 0, 4, False), (2, 2, 0.25, True)]  # which may be struck again


def test_a_tie_into_a_second_ending_is_not_struck(read):
    held = note("C5", 24, TIE_IN)
    found = read(piano(note("C5", 24, TIE_OUT), ending("1", held, "backward"), ending("2", held)))
    assert unfold(found, [0, 1, 0, 2]).notes["beat"].tolist() == [0, 4]


def test_an_id_that_is_given_twice_is_told_apart(read):
    assert read(piano(notes("C5 D5", attributes='id="a"'))).notes["name"].tolist() == ["a", "a_2"]


SEGNO, CODA_SIGN = (f"<direction><direction-type><{sign}/></direction-type></direction>" for sign in ("segno", "coda"))


@pytest.mark.parametrize(
    ("bars", "jumps"),
    [
        ([MUSIC, MUSIC + REPEAT_END, MUSIC, MUSIC + REPEAT_END], [(1, 0, REPEAT), (3, 2, REPEAT)]),
        ([MUSIC, REPEAT_START + MUSIC + REPEAT_END, MUSIC], [(1, 1, REPEAT)]),
        (
            [MUSIC, ending("1", MUSIC, "backward"), ending("2", MUSIC, "backward"), ending("3", MUSIC)],
            [(0, 2, ENDING), (0, 3, ENDING), (1, 0, REPEAT), (2, 0, REPEAT)],
        ),
        ([MUSIC, ending("1, 2", MUSIC), MUSIC + REPEAT_END, MUSIC], [(0, 3, ENDING), (2, 0, REPEAT)]),
        ([MUSIC + words("Fine"), MUSIC, MUSIC + words("D.C. al Fine")], [(2, 0, DA_CAPO), (0, 3, FINE)]),
        (
            [MUSIC + words("Ende", 'fine="yes"'), MUSIC + words("von vorn", 'dacapo="yes"')],
            [(1, 0, DA_CAPO), (0, 2, FINE)],
        ),
        (
            [MUSIC, SEGNO + MUSIC, MUSIC + CODA_SIGN, MUSIC + words("D.S. al Coda"), CODA_SIGN + MUSIC],
            [(2, 4, CODA), (3, 1, DAL_SEGNO)],
        ),
        (
            [MUSIC + REPEAT_END, note("G4"), words("Var. I") + MUSIC, note("C5") + REPEAT_END],
            [(0, 0, REPEAT), (3, 1, REPEAT)],
        ),
    ],
    ids=[
        "no starts",
        "one bar",
        "three endings",
        "a short bracket",
        "words",
        "sounds",
        "segno and coda",
        "a variation",
    ],
)
def test_jumps(read, bars, jumps):
    assert jumps_of(read(piano(*bars))) == jumps


def test_a_da_capo_with_no_fine_may_end_with_a_section(read):
    found = read(piano(MUSIC, MUSIC + barline("light-light"), MUSIC, MUSIC + words("Menuetto da capo")))
    assert found.fines["source"].tolist() == [1]


def test_a_bar_that_a_repeat_sign_splits_has_one_downbeat(read):
    half = note("C5")
    bars = (
        half,
        MUSIC,
        ending("1", half, "backward"),
        ending("2", half),
        half,
        MUSIC + barline("light-light"),
        half,
        MUSIC,
    )
    assert read(piano(*bars)).bars["lacking"].tolist() == [1, 0, 0, 0, 1, 0, 1, 0]


def test_unfolding_keeps_rests_and_cuts_a_tie_off_at_a_jump(read):
    bars = note("") + note("C5"), note("D5") + note("") + REPEAT_END, note("E5", 24, TIE_OUT), note("E5", 24, TIE_IN)
    found = unfold(read(piano(*bars)), [0, 1, 0, 1, 2, 2, 3])
    assert found.notes[["beat", "beats", "onset", "bar", "pass", "row"]].tolist() == [
        (1, 1, 0.5, 0, 1, 0),
        (2, 1, 1, 1, 1, 1),
        (5, 1, 2.5, 2, 2, 0),
        (6, 1, 3, 3, 2, 1),
        (8, 2, 4, 4, 1, 2),
        (10, 4, 5, 5, 2, 2),
    ]
    assert found.bars["beat"].tolist() == [0, 2, 4, 6, 8, 10, 12]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (piano(hands("", "")), "holds no notes"),
        ("<score-partwise/>", "holds no notes"),
        ("<html/>", "damaged or not"),
        (piano(MUSIC)[:-40], "cut off"),
        (piano(MUSIC).replace("<step>C", "<step>H"), "damaged"),
    ],
)
def test_a_file_with_no_notes_to_read_is_refused(read, text, cause):
    with pytest.raises(LeafturnError, match=rf"s\.musicxml .*{cause}"):
        read(text)


def test_mei(read):
    def named(name, pitch, more=""):
        return f'<note xml:id="{name}" pname="{pitch[0]}" oct="{pitch[1]}" {more}/>'

    triplet = f'<tuplet num="3" numbase="2"><beam>{mei_notes("c5 d5 e5", 8)}</beam></tuplet>'
    edited = f"<choice><sic>{mei_notes('a5')}</sic><corr>{mei_notes('b5')}</corr></choice>"
    first = bar(triplet + edited + f"<fTrem>{mei_notes('c4 g4', 2)}</fTrem>", right="rptend")
    line = '<octave staff="1" dis="8" dis.place="above" tstamp="1" tstamp2="0m+1"/><trill startid="#t"/>'
    music = named("t", "e5", 'dur="2" dots="1"') + named("u", "f5", 'dur="4" accid="n" tie="i"')
    bars = [first, bar(music, more=line), bar(named("v", "f5", 'dur="1" tie="t"'))]
    found = read(mei(bars, key="1s", staves=["G2"]), "s.mei")
    assert found.notes["pitch"].tolist() == [72, 74, 76, 83, 60, 67, 88, 77]
    assert found.notes["beat"] == pytest.approx([0, 1 / 3, 2 / 3, 1, 2, 3, 4, 7])
    assert found.notes[["name", "beats", "above"]].tolist()[-2:] == [("t", 3, 90), ("u", 5, -1)]
    assert jumps_of(found) == [(0, 0, REPEAT)]


def test_kern_keeps_every_note_of_a_tremolo_and_the_values_that_sound(read):
    tokens = "**kern *clefG2 *k[f#] *M2/4 *MM60 =1 *tremolo 16cL 16c 16c 16cJ *Xtremolo !LO:N:vis=2 4f =2 2gT == *-"
    found = read("\n".join(tokens.split()), "s.krn").notes
    assert found[["pitch", "onset"]].tolist() == [(60, 0), (60, 0.25), (60, 0.5), (60, 0.75), (65, 1), (67, 2)]
    assert found["above"][-1] == 69


@pytest.mark.filterwarnings("ignore")
def test_a_midi_score_has_bars_a_key_and_partituras_ids(tmp_path):
    def track(*notes):
        kinds = (("note_on", 0), ("note_off", 1))
        return mido.MidiTrack(
            mido.Message(kind, note=pitch, time=ticks * ends) for pitch, ticks in notes for kind, ends in kinds
        )

    signatures = [
        mido.MetaMessage("key_signature", key="Cm"),
        mido.MetaMessage("time_signature", numerator=1, denominator=4),
        mido.MetaMessage("time_signature", numerator=3, denominator=4, time=480),
        mido.MetaMessage("set_tempo", tempo=1_000_000),
    ]
    tracks = [mido.MidiTrack(signatures), track((67, 480), (75, 960), (71, 480), (72, 480)), track((48, 2400))]
    mido.MidiFile(tracks=tracks).save(tmp_path / "s.mid")
    found = read_score(tmp_path / "s.mid")
    assert found.bars[["number", "beat", "lacking", "count", "key", "minor"]].tolist() == [
        (0, 0, 2, 3, -3, True),
        (1, 1, 0, 3, -3, True),
        (2, 4, 0, 3, -3, True),
    ]
    assert found.notes[["pitch", "alter", "beat", "onset", "staff"]].tolist() == [
        (48, 0, 0, 0, 2),
        (67, 0, 0, 0, 1),
        (75, -1, 1, 0.5, 1),
        (71, 0, 3, 2.5, 1),
        (72, 0, 4, 3.5, 1),
    ]
    theirs = pytest.importorskip("partitura").load_score_midi(str(tmp_path / "s.mid"))
    ids = {(note.id, note.midi_pitch) for own in theirs.parts for note in own.notes_tied}
    assert set(found.notes[["name", "pitch"]].tolist()) == ids
