"""What a symbolic score states of its bars, pieces and abbreviations."""

import pytest
from music import bar, mei, notes
from printed import pitches_by_bar

from leafturn.offline import open_document, read_sheet
from leafturn.offline.notes.score import read_score_notes


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def musicxml(*measures):
    """Two staves in 2/4, with a quarter note to a division."""
    opening = "<attributes><divisions>1</divisions><time><beats>2</beats><beat-type>4</beat-type></time>"
    opening += '<staves>2</staves><clef number="2"><sign>F</sign><line>4</line></clef></attributes>'
    bars = "".join(f'<measure number="{n}">{opening * (n == 1)}{text}</measure>' for n, text in enumerate(measures, 1))
    head = "<work><work-title>Study</work-title></work><identification><creator type='composer'>Anon</creator>"
    parts = '</identification><part-list><score-part id="P"><part-name/></score-part></part-list>'
    return f'<score-partwise>{head}{parts}<part id="P">{bars}</part></score-partwise>'


def half(name, staff, more=""):
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1]}</octave></pitch>" if name else "<rest/>"
    place = f"<voice>{staff}</voice><type>half</type><staff>{staff}</staff>"
    return f"<note>{pitch}<duration>2</duration>{place}{more}</note>"


def hands(upper, lower, more=""):
    return half(upper, 1) + "<backup><duration>2</duration></backup>" + half(lower, 2, more)


def test_musicxml_bar_repeats_keep_the_other_staff_and_their_time(saved):
    def sign(kind):
        style = f'<measure-style number="2"><measure-repeat type="{kind}">2</measure-repeat></measure-style>'
        return f"<attributes>{style}</attributes>"

    strokes = '<notations><ornaments><tremolo type="single">3</tremolo></ornaments></notations>'
    bars = [hands("C5", "C3"), hands("D5", "G2", strokes), sign("start") + hands("E5", "C3"), hands("F5", "")]
    score = saved("s.musicxml", musicxml(*bars, sign("stop") + hands("G5", "")))
    written = read_score_notes(score)
    assert pitches_by_bar(written.sheet) == [[[48, 72]], [[43, 74]], [[48, 76]], [[43, 77]], [[79]]]
    assert written.notes["beat"].tolist() == [0, 0, 2, 2, 4, 4, 6, 6, 8]
    assert written.sheet.heads["pitch"][written.sheet.heads["tremolo"] > 0].tolist() == [43, 43]
    assert open_document(score).credits() == ("Study", "Anon")
    assert written.sheet.pieces["title"].tolist() == ["Study"]


def test_mei_bar_repeats_and_movements(saved):
    c, d = notes("c5", 1), notes("d5", 1)
    halves = notes("e5 f5") + "<halfmRpt/>"
    first = mei([bar(c), bar(d), bar("<mRpt2/>"), bar("<mRpt/>"), bar("<mRpt2/>"), bar("<mSpace/>")], staves=["G2"])
    second = mei([bar(halves, n=1), bar('<multiRest num="4"/>', n=2), bar(c, n=6)], staves=["G2"])
    movement = second[second.index("<mdiv>") : second.index("</body>")].replace("<mdiv>", '<mdiv label="Gigue">')
    sheet = read_sheet(saved("s.mei", first.replace("</body>", movement + "</body>")))
    assert pitches_by_bar(sheet)[:8] == [*([[pitch]] for pitch in (72, 74, 72, 74, 74, 74, 74)), [[76], [77]] * 2]
    assert sheet.bars["number"].tolist() == [1, 2, 3, 4, 5, 6, 7, 1, 2, 6]
    assert sheet.pieces["title"].tolist() == ["", "Gigue"]


def test_kern_numbers_time_signatures_repeats_and_an_octave_clef(saved):
    tokens = "**kern *clefGv2 *M2/4 4c =1 4d 4e =2 *rep 4d 4e *Xrep =3 4f =:|! 4g =4 *M6/8 2.a == *-"
    sheet = read_sheet(saved("s.krn", "\n".join(tokens.split())))
    assert sheet.bars["number"].tolist() == [0, 1, 2, 3, 3, 4]
    assert sheet.bars["partial"].nonzero()[0].tolist() == [0, 3, 4]
    assert sheet.bars[["beats", "unit"]].tolist() == [(2, 4)] * 5 + [(6, 8)]
    assert pitches_by_bar(sheet)[2] == [[62], [64]]
    assert (sheet.heads["clef"] + sheet.heads["step"])[0] == 28


def test_a_tie_that_has_ended_takes_no_later_note(saved):
    def whole(tie):
        return bar(f'<note pname="c" oct="5" dur="1" tie="{tie}"/>')

    other = bar(notes("d5", 1))
    written = read_score_notes(
        saved("s.mei", mei([whole("i"), whole("m"), whole("t"), other, whole("t")], staves=["G2"]))
    )
    assert written.notes[["pitch", "beat", "beats"]].tolist() == [(72, 0, 12), (74, 12, 4), (72, 16, 4)]


def test_a_second_staff_that_is_not_declared(saved):
    score = saved("s.musicxml", musicxml(hands("C5", "C3")).replace("<staves>2</staves>", ""))
    assert read_sheet(score).heads[["hand", "pitch"]].tolist() == [(1, 48), (0, 72)]


def test_signatures_after_a_closing_barline_begin_a_piece_wherever_the_line_breaks(saved):
    def signatures(key=""):
        return f"<attributes>{key}<time><beats>2</beats><beat-type>4</beat-type></time></attributes>"

    music = hands("C5", "C3")
    final = "<barline><bar-style>light-heavy</bar-style></barline>"
    repeat = final.replace("</barline>", '<repeat direction="backward"/></barline>')
    key = "<key><fifths>1</fifths></key>"
    bars = [music + repeat, signatures() + music + repeat, signatures(key) + music + final, signatures() + music]
    assert read_sheet(saved("s.musicxml", musicxml(*bars))).bars["piece"].tolist() == [0, 0, 1, 2]
