"""Small scores and performances, made by the tests themselves."""

import random
from dataclasses import replace

import av
import numpy as np

from leafturn.models.notation import BASS, TREBLE, position_of
from leafturn.models.sheet import BAR, COLUMN, HEAD, JUMP, STAFF_LINE, STRIP, pieces_at
from leafturn.offline import Note, Performance, Sheet
from leafturn.offline.exports.midi import write_notes

PER_BAR, PER_LINE, LINES = 4, 16, 5
PER_PAGE = PER_LINE * LINES


def invented_chords(count, seed=0):
    """A melody note for each column, over a bass note on every other."""
    rng = random.Random(seed)
    return [[rng.randint(36, 57)] * (index % 2 == 0) + [rng.randint(60, 86)] for index in range(count)]


def sheet_of(chords, jumps=(), pieces=(0,)):
    """A perfectly read book, with these pitches in evenly spaced columns."""
    index = np.arange(len(chords))
    lines = np.arange(index[-1] // PER_LINE + 1)
    strips, columns = np.zeros(len(lines), STRIP), np.zeros(len(index), COLUMN)
    strips["leaf"] = strips["page"] = lines // LINES
    strips["left"], strips["right"], strips["above"] = 0.05, 0.95, 0.05 + 0.18 * (lines % LINES)
    for name, drop in (("top", 0.03), ("bottom", 0.15), ("below", 0.18)):
        strips[name] = strips["above"] + drop
    columns["strip"], columns["bar"], columns["gap"] = index // PER_LINE, index // PER_BAR, 4
    columns["x"], columns["y"] = 0.1 + 0.05 * (index % PER_LINE), strips["above"][columns["strip"]] + 0.09
    firsts = index[::PER_BAR]
    bars = np.zeros(len(firsts), BAR)
    bars["strip"], bars["number"], bars["column"] = firsts // PER_LINE, firsts // PER_BAR + 1, firsts
    bars["left"], bars["right"] = columns["x"][firsts] - 0.02, columns["x"][firsts] + 0.18
    bars["beats"], bars["unit"] = PER_BAR, 4
    bars["piece"] = np.searchsorted(pieces, firsts, "right") - 1
    heads = np.zeros(sum(map(len, chords)), HEAD)
    heads["column"] = np.repeat(index, [len(chord) for chord in chords])
    heads["pitch"] = np.concatenate(chords)
    heads["confidence"] = 1
    heads["x"], heads["y"] = columns["x"][heads["column"]], columns["y"][heads["column"]] + (60 - heads["pitch"]) / 500
    heads["width"], heads["height"] = 0.01, 0.004
    heads["hand"] = heads["pitch"] < 60
    heads["clef"] = np.where(heads["pitch"] < 60, BASS, TREBLE)
    heads["step"] = position_of(heads["pitch"]) - heads["clef"]
    return replace(
        Sheet.unread([0.7] * (strips["page"][-1] + 1)),
        strips=strips,
        columns=columns,
        heads=heads,
        bars=bars,
        jumps=np.array([(*jump, 1.0) for jump in jumps], JUMP),
        pieces=pieces_at(pieces),
    )


def lead_sheet(tune):
    """The same, with one staff to a line."""
    sheet = sheet_of(tune)
    staves = np.zeros(len(sheet.strips), STAFF_LINE)
    staves["strip"] = np.arange(len(staves))
    return replace(sheet, staves=staves)


def play(chords, columns, start=0.0, beat=0.3):
    """For each of the columns in turn, the notes that play it."""
    return [
        [Note(start + beat * count + 0.005 * place, pitch) for place, pitch in enumerate(chords[column])]
        for count, column in enumerate(columns)
    ]


def performance_of(played):
    notes = [note for chord in played for note in chord]
    return Performance(notes, [note.time + 0.2 for note in notes], notes[-1].time + 0.2)


def save_midi(path, notes):
    write_notes(path, [(note.time, note.time + 0.2, note.pitch, note.velocity) for note in notes])
    return path


def save_sound(path, samples, codec="pcm_s16le", rate=16000, layout="mono"):
    """`samples` are mono at 16 kHz, whatever the file is to be."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(
            (samples / np.abs(samples).max(initial=1e-9) / 2)[None].astype("f4"), "flt", "mono"
        )
        frame.sample_rate, frame.pts = 16000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def mei(bars, key="0", staves=("G2", "F4"), braced=None):
    """A score from MEI measures."""
    definitions = [
        f'<staffDef n="{n}" lines="5" clef.shape="{clef[0]}" clef.line="{clef[1]}"/>'
        for n, clef in enumerate(staves, 1)
    ]
    solo = len(staves) - (braced or len(staves))
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead/><music><body><mdiv><score>'
        f'<scoreDef keysig="{key}" meter.count="4" meter.unit="4"><staffGrp>{"".join(definitions[:solo])}'
        f'<staffGrp symbol="brace" bar.thru="true">{"".join(definitions[solo:])}</staffGrp></staffGrp></scoreDef>'
        f"<section>{''.join(bars)}</section></score></mdiv></body></music></mei>"
    )


def notes(text, duration=4):
    """MEI for words such as c4, f5s (a printed sharp) or c4+e4 (a chord)."""

    def note(word, extra=""):
        return f'<note pname="{word[0]}" oct="{word[1]}" {extra} ' + (f'accid="{word[2:]}"/>' if word[2:] else "/>")

    return "".join(
        f'<chord dur="{duration}">{"".join(map(note, word.split("+")))}</chord>'
        if "+" in word
        else note(word, f'dur="{duration}"')
        for word in text.split()
    )


def bar(*layers, more="", **attributes):
    staves = "".join(f'<staff n="{n}"><layer n="1">{layer}</layer></staff>' for n, layer in enumerate(layers, 1))
    stated = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f"<measure {stated}>{staves}{more}</measure>"


def some_bar(seed, staves=2, **options):
    rng = random.Random(seed)
    octaves = {1: "5", 2: "53", 3: "553"}[staves]
    return bar(*(notes(" ".join(rng.choice("cdefga") + octave for _ in range(4))) for octave in octaves), **options)
