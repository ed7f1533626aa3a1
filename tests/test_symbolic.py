"""What a symbolic score states is on its engraved pages, and in the Sheet that the window follows."""

from music import bar, mei, notes
from musicxml import (
    REPEAT_END,
    TIE_IN,
    TIE_OUT,
    attributes,
    back,
    barline,
    hands,
    key,
    meter,
    note,
    ornament,
    part,
    piano,
    saved,
    score,
    words,
)
from musicxml import notes as quarters
from printed import pitches_by_bar

from leafturn.models.detector.symbols import Kind
from leafturn.models.notation import BASS, TREBLE
from leafturn.models.sheet import JumpKind
from leafturn.offline import open_document, read_sheet
from leafturn.offline.notes.score import read_score_notes


def test_musicxml_bar_repeats_keep_the_other_staff_and_their_time(tmp_path):
    def sign(kind):
        style = f'<measure-style number="2"><measure-repeat type="{kind}">2</measure-repeat></measure-style>'
        return f"<attributes>{style}</attributes>"

    strokes = '<notations><ornaments><tremolo type="single">3</tremolo></ornaments></notations>'
    bars = [hands("C5", "C3"), hands("D5", "G2", strokes), sign("start") + hands("E5", "C3"), hands("F5", "")]
    path = saved(tmp_path / "s.musicxml", piano(*bars, sign("stop") + hands("G5", "")))
    written = read_score_notes(path)
    assert pitches_by_bar(written.sheet) == [[[48, 72]], [[43, 74]], [[48, 76]], [[43, 77]], [[79]]]
    assert written.notes["beat"].tolist() == [0, 0, 2, 2, 4, 4, 6, 6, 8]
    assert written.sheet.heads["pitch"][written.sheet.heads["tremolo"] > 0].tolist() == [43, 43]
    assert open_document(path).credits() == ("Study", "Anon")
    assert written.sheet.pieces["title"].tolist() == ["Study"]


def test_mei_bar_repeats_and_movements(tmp_path):
    c, d = notes("c5", 1), notes("d5", 1)
    halves = notes("e5 f5") + "<halfmRpt/>"
    first = mei([bar(c), bar(d), bar("<mRpt2/>"), bar("<mRpt/>"), bar("<mRpt2/>"), bar("<mSpace/>")], staves=["G2"])
    second = mei([bar(halves, n=1), bar('<multiRest num="4"/>', n=2), bar(c, n=6)], staves=["G2"])
    movement = second[second.index("<mdiv>") : second.index("</body>")].replace("<mdiv>", '<mdiv label="Gigue">')
    sheet = read_sheet(saved(tmp_path / "s.mei", first.replace("</body>", movement + "</body>")))
    assert pitches_by_bar(sheet)[:8] == [*([[pitch]] for pitch in (72, 74, 72, 74, 74, 74, 74)), [[76], [77]] * 2]
    assert sheet.bars["number"].tolist() == [1, 2, 3, 4, 5, 6, 7, 1, 2, 6]
    assert sheet.pieces["title"].tolist() == ["", "Gigue"]


def test_kern_numbers_time_signatures_repeats_and_an_octave_clef(tmp_path):
    tokens = "**kern *clefGv2 *M2/4 4c =1 4d 4e =2 *rep 4d 4e *Xrep =3 4f =:|! 4g =4 *M6/8 2.a == *-"
    sheet = read_sheet(saved(tmp_path / "s.krn", "\n".join(tokens.split())))
    assert sheet.bars["number"].tolist() == [0, 1, 2, 3, 3, 4]
    assert sheet.bars["partial"].nonzero()[0].tolist() == [0, 3, 4]
    assert sheet.bars[["beats", "unit"]].tolist() == [(2, 4)] * 5 + [(6, 8)]
    assert pitches_by_bar(sheet)[2] == [[62], [64]]
    assert (sheet.heads["clef"] + sheet.heads["step"])[0] == 28


def test_a_tremolos_strokes_stay_in_its_column(tmp_path):
    tokens = "**kern *clefG2 *M2/4 =1 *tremolo 8cL 8c 8c 8cJ *Xtremolo =2 2d == *-"
    written = read_score_notes(saved(tmp_path / "s.krn", "\n".join(tokens.split())))
    assert written.notes[["pitch", "column"]].tolist() == [(60, 0)] * 4 + [(62, 1)]


def test_a_tie_that_has_ended_takes_no_later_note(tmp_path):
    def whole(tie):
        return bar(f'<note pname="c" oct="5" dur="1" tie="{tie}"/>')

    other = bar(notes("d5", 1))
    written = read_score_notes(
        saved(tmp_path / "s.mei", mei([whole("i"), whole("m"), whole("t"), other, whole("t")], staves=["G2"]))
    )
    assert written.notes[["pitch", "beat", "beats"]].tolist() == [(72, 0, 12), (74, 12, 4), (72, 16, 4)]


def test_staves_and_clefs_that_are_not_declared(tmp_path):
    heads = read_sheet(saved(tmp_path / "s.musicxml", piano(hands("C5", "C3"), staves=""))).heads
    assert heads[["hand", "pitch", "clef"]].tolist() == [(1, 48, BASS), (0, 72, TREBLE)]


def test_signatures_after_a_closing_barline_begin_a_piece_wherever_the_line_breaks(tmp_path):
    music = hands("C5", "C3")
    timed, keyed = attributes(meter(2, 4)) + music, attributes(key(1), meter(2, 4)) + music
    bars = [music + REPEAT_END, timed + REPEAT_END, keyed + barline("light-heavy"), timed]
    assert read_sheet(saved(tmp_path / "s.musicxml", piano(*bars))).bars["piece"].tolist() == [0, 0, 1, 2]


def test_each_staff_has_its_own_key_and_accidentals_are_printed_where_they_are_needed(tmp_path):
    def both(upper, lower):
        return quarters(upper) + back(24) + quarters(lower, staff=2)

    bars = both("F4 C5", "F#3 C#3"), attributes(key(-2, 1), key(3, 2)) + both("Bb4 F#5", "G#3 G3")
    document = open_document(
        saved(tmp_path / "s.musicxml", piano(*bars, signatures=key(0, 1) + key(2, 2) + meter(2, 4)))
    )
    sheet = read_sheet(document)
    assert pitches_by_bar(sheet) == [[[54, 65], [49, 72]], [[56, 70], [55, 78]]]
    assert sheet.heads["key"].tolist() == [2, 0, 2, 0, 3, -2, 3, -2]
    signs = [Kind(symbol["kind"]) for symbol in document.systems[0][0].rows]
    assert [signs.count(kind) for kind in (Kind.SHARP, Kind.FLAT, Kind.NATURAL)] == [2 + 3 + 1, 2, 1]


def test_a_transposing_part_and_a_two_octave_clef_sound_as_stated(tmp_path):
    clarinet = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    high = "<clef><sign>G</sign><line>2</line><clef-octave-change>2</clef-octave-change></clef>"
    parts = (
        part(
            quarters("D5 F#5"),
            attributes(key(3)) + quarters("E5 G#5"),
            signatures=key(2) + meter(2, 4),
            staves=clarinet,
        ),
        part(quarters("C7 E7"), attributes(key(1)) + quarters("D7 F#7"), staves=high),
    )
    sheet = read_sheet(saved(tmp_path / "s.musicxml", score(*parts)))
    assert pitches_by_bar(sheet) == [[[72, 96], [76, 100]], [[74, 98], [78, 102]]]
    assert ((sheet.heads["clef"] + sheet.heads["step"]) % 7).tolist() == [0, 0, 2, 2, 1, 1, 3, 3]
    assert sheet.heads["key"].tolist() == [0] * 4 + [1] * 4


def test_odd_heads_cues_hidden_notes_ties_and_beat_repeats(tmp_path):
    beat_repeat = '<measure-style><beat-repeat type="{}" slashes="1"/></measure-style>'
    bars = [
        note("C5", more="<notehead>x</notehead>") + note("D5", first="<cue/>"),
        note("E5", attributes='print-object="no"') + note("F5", more=TIE_OUT),
        note("F5", more=TIE_IN) + note("G5", more=TIE_IN + ornament('<wavy-line type="start"/>')),
        note("A5") + attributes(beat_repeat.format("start")) + note("A5") + attributes(beat_repeat.format("stop")),
    ]
    written = read_score_notes(saved(tmp_path / "s.musicxml", piano(*bars)))
    heads = written.sheet.heads
    assert heads["pitch"].tolist() == [72, 74, 77, 77, 79, 81, 81]
    assert [heads[name].nonzero()[0].tolist() for name in ("small", "tied", "ornament")] == [[1], [3], [4]]
    assert written.notes[["pitch", "column"]].tolist() == [
        (72, 0),
        (74, 1),
        (76, 1),
        (77, 2),
        (79, 4),
        (81, 5),
        (81, 6),
    ]


def test_jumps_are_those_that_the_file_states_even_if_they_are_not_printed(tmp_path):
    bars = (
        hands("C5", "C3"),
        words("Fine") + hands("D5", "D3"),
        hands("E5", "E3"),
        hands("", "") + '<sound dacapo="yes"/>',
    )
    sheet = read_sheet(saved(tmp_path / "s.musicxml", piano(*bars)))
    assert sheet.jumps.tolist() == [(2, 0, JumpKind.DA_CAPO, 1)]
    assert sheet.fines.tolist() == [(1, 3, JumpKind.FINE, 1)]


def test_a_namespace_that_is_missing_or_added(tmp_path):
    tie = '<tie staff="1" tstamp="1" tstamp2="0m+2"/>'
    plain = mei([bar(notes("c5 c5 d5 e5"), more=tie)], staves=["G2"]).replace("xmlns=", "label=")
    named = piano(quarters("C5 D5"), quarters("E5")).replace("<score-partwise", '<score-partwise xmlns="urn:musicxml"')
    for name, text, columns in (("s.mei", plain, [0, 2, 3]), ("s.xml", named, [0, 1, 2])):
        found = read_score_notes(saved(tmp_path / name, text)).notes
        assert (found["pitch"].tolist(), found["column"].tolist()) == ([72, 74, 76], columns)
