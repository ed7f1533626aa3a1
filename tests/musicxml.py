"""Small MusicXML scores. A quarter note has 12 divisions."""

import re

TYPES = {48: "whole", 24: "half", 12: "quarter", 6: "eighth", 3: "16th"}
TREBLE_AND_BASS = (
    '<clef number="1"><sign>G</sign><line>2</line></clef><clef number="2"><sign>F</sign><line>4</line></clef>'
)
TIE_OUT, TIE_IN = '<tie type="start"/>', '<tie type="stop"/>'


def note(name, length=12, more="", *, staff=1, voice=None, first="", attributes=""):
    """`name` is such as C4, F#5 or Bb3, or empty for a rest. `first` stands before the pitch, as <chord/> must."""
    sound = "<rest/>"
    if name:
        step, signs, octave = re.fullmatch(r"(\w)([#b]*)(\d)", name).groups()
        alter = signs.count("#") - signs.count("b")
        sound = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>"
    duration = "" if "grace" in first else f"<duration>{length}</duration>"
    look = f"<type>{TYPES[length]}</type>" if length in TYPES else ""
    place = f"<voice>{voice or 4 * staff - 3}</voice>{look}<staff>{staff}</staff>"
    return f"<note {attributes}>{first}{sound}{duration}{place}{more}</note>"


def notes(names, length=12, **options):
    return "".join(note(name, length, **options) for name in names.split())


def back(length):
    return f"<backup><duration>{length}</duration></backup>"


def hands(upper, lower, more=""):
    """A bar of 2/4, with a half note or a rest for each."""
    return note(upper, 24) + back(24) + note(lower, 24, more, staff=2)


def ornament(signs):
    return f"<notations><ornaments>{signs}</ornaments></notations>"


def meter(count, unit):
    return f"<time><beats>{count}</beats><beat-type>{unit}</beat-type></time>"


def key(fifths, staff=None, mode="major"):
    number = f'number="{staff}"' if staff else ""
    return f"<key {number}><fifths>{fifths}</fifths><mode>{mode}</mode></key>"


def attributes(*stated):
    return f"<attributes>{''.join(stated)}</attributes>"


def words(text, sound=""):
    return (
        f"<direction><direction-type><words>{text}</words></direction-type>{sound and f'<sound {sound}/>'}</direction>"
    )


def barline(style="", *, repeat="", ending="", kind="stop", location="right"):
    inside = f"<bar-style>{style}</bar-style>" * bool(style)
    inside += f'<ending number="{ending}" type="{kind}"/>' * bool(ending)
    inside += f'<repeat direction="{repeat}"/>' * bool(repeat)
    return f'<barline location="{location}">{inside}</barline>'


REPEAT_START = barline("heavy-light", repeat="forward", location="left")
REPEAT_END = barline("light-heavy", repeat="backward")


def ending(number, music, repeat=""):
    return barline(ending=number, kind="start", location="left") + music + barline(ending=number, repeat=repeat)


def part(*bars, signatures=None, staves=f"<staves>2</staves>{TREBLE_AND_BASS}", first=1):
    """In 2/4, unless `signatures` say otherwise."""
    opening = attributes("<divisions>12</divisions>", signatures or meter(2, 4), staves)
    return "".join(
        f'<measure number="{n}">{opening * (n == first)}{bar}</measure>' for n, bar in enumerate(bars, first)
    )


def score(*parts):
    head = "<work><work-title>Study</work-title></work><identification><creator type='composer'>Anon</creator>"
    listed = "".join(f'<score-part id="P{n}"><part-name/></score-part>' for n in range(len(parts)))
    music = "".join(f'<part id="P{n}">{bars}</part>' for n, bars in enumerate(parts))
    return f"<score-partwise>{head}</identification><part-list>{listed}</part-list>{music}</score-partwise>"


def piano(*bars, **options):
    return score(part(*bars, **options))


def saved(path, text):
    path.write_text(text, "utf-8")
    return path
