"""The ties, articulations and ornaments of MusicXML's notes."""

from itertools import groupby
from operator import attrgetter

from lxml import etree

from .written import TREMOLO, TRILL, WrittenNote, shake_together

ALTERATIONS = {"sharp": 1, "flat": -1, "natural": 0, "double-sharp": 2, "sharp-sharp": 2, "flat-flat": -2}
ALTERATIONS |= {"natural-sharp": 1, "natural-flat": -1}
NO_MARKS = {"accidental-mark", "wavy-line", "tremolo", "other-ornament", "other-articulation"}
LONGEST_TRILL = 16  # bars; a longer wavy line has lost its end


class Notations:
    """Those of one part, whose notes it is given in the file's order."""

    def __init__(self) -> None:
        self.wavy: list[WrittenNote] = []  # the note on which a wavy line has begun, and those since
        self.tremolos: dict[int, str] = {}  # the type, by chord

    def read(self, element: etree._Element, note: WrittenNote) -> None:
        """`tie` is for the sound and `tied` for the look, but some programs write only one."""
        ties = {tie.get("type") for tie in element.iter("tie", "tied")}
        note.tie_in = not ties.isdisjoint(("stop", "continue"))
        note.tie_out = not ties.isdisjoint(("start", "continue"))
        for sign in element.iter("articulations", "ornaments", "fermata", "arpeggiate"):
            signs = list(sign.iterchildren(etree.Element)) if sign.tag in ("articulations", "ornaments") else [sign]
            note.mark(*(str(each.tag) for each in signs if each.tag not in NO_MARKS))
            for each in signs:
                self._read_ornament(each, note)

    def continue_trill(self, note: WrittenNote) -> None:
        """With the first note of each chord, which an open wavy line in its voice may yet end over."""
        if self.wavy and self.wavy[0].voice == note.voice:
            self.wavy.append(note)

    def _read_ornament(self, sign: etree._Element, note: WrittenNote) -> None:
        if sign.tag == "tremolo":
            self.tremolos[note.chord] = sign.get("type", "single")
        elif sign.tag == "wavy-line":
            note.mark(TRILL)
            if sign.get("type") == "start":
                self.wavy = [note]
            elif sign.get("type") == "stop":
                for under in self.wavy if self.wavy and note.bar - self.wavy[0].bar <= LONGEST_TRILL else ():
                    under.mark(TRILL)
                self.wavy = []
        elif sign.tag == "accidental-mark":
            alter = ALTERATIONS.get((sign.text or "").strip())
            if sign.get("placement") == "below" or note.upper is not None or note.marks[-1:] == ("mordent",):
                note.lower = alter
            else:
                note.upper = alter

    def spread_tremolos(self, notes: list[WrittenNote]) -> None:
        """One note bears the sign for its whole chord."""
        begun: dict[int, list[WrittenNote]] = {}  # by voice
        for chord, grouped in groupby(notes, attrgetter("chord")):
            if chord in self.tremolos:
                own = list(grouped)
                if self.tremolos[chord] == "start":
                    begun[own[0].voice] = own
                elif self.tremolos[chord] == "stop":
                    shake_together([note for note in begun.pop(own[0].voice, []) if note.bar == own[0].bar] + own)
                for note in own:
                    note.mark(TREMOLO)
