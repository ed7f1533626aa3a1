"""Random MEI scores, rich in what real pieces have too little of: hollow heads, ties, clefs, keys, repeats."""

import random

STEPS = "cdefgab"
CLEFS = {"G": (2, 34), "F": (4, 22), "C": (3, 28)}  # line, and the diatonic number of the middle line


class Inventor:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.clefs = ["G", "F"]
        self.count = 0
        self.links: list[str] = []
        self.durations = rng.choice([(1, 1, 2, 2), (1, 2, 2, 4), (1, 2, 4, 8), (2, 4, 8, 16), (2, 2, 4, 4, 8)])
        self.accidentals = rng.choice([0.08, 0.2, 0.35])
        self.last: dict[tuple[int, int], list[tuple[int, str]]] = {}

    def score(self, bars: int) -> str:
        staves = "".join(
            f'<staffDef n="{n}" lines="5" clef.shape="{clef}" clef.line="{CLEFS[clef][0]}"/>'
            for n, clef in enumerate(self.clefs, 1)
        )
        return (
            '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><music><body><mdiv><score>'
            f'<scoreDef {self.key()} {self.meter()}><staffGrp symbol="brace" bar.thru="true">{staves}</staffGrp>'
            f"</scoreDef><section>{''.join(self.bar() for _ in range(bars))}</section></score></mdiv></body>"
            "</music></mei>"
        )

    def key(self) -> str:
        return f'keysig="{self.rng.randint(1, 7)}{self.rng.choice("sf")}"'

    def meter(self) -> str:
        count, unit = self.rng.choice([(2, 2), (2, 4), (3, 4), (4, 4), (3, 8), (6, 8), (9, 8), (12, 8), (6, 4)])
        sign = self.rng.choice(["", "", "", 'meter.sym="common"', 'meter.sym="cut"'])
        return f'meter.count="{count}" meter.unit="{unit}" {sign}'

    def bar(self) -> str:
        rng, self.links = self.rng, []
        change = rng.choices(["", self.key(), self.meter()], [20, 2, 1])[0]
        right = rng.choices(["single", "dbl", "end", "rptend", "rptboth"], [16, 2, 1, 2, 1])[0]
        left = 'left="rptstart"' if rng.random() < 0.08 else ""
        staves = ""
        for staff in (1, 2):
            voices = rng.choice([1, 1, 2])
            if voices == 1:
                self.last.pop((staff, 2), None)
            layers = "".join(f'<layer n="{n}">{self.layer(staff, n, voices)}</layer>' for n in range(1, voices + 1))
            staves += f'<staff n="{staff}">{layers}</staff>'
        if rng.random() < 0.06:
            sign = rng.choice(["segno", "coda"])
            self.links.append(f'<repeatMark func="{sign}" staff="1" tstamp="{rng.choice([0, 1, 5])}"/>')
        measure = f'<measure {left} right="{right}">{staves}{"".join(self.links)}</measure>'
        return (f"<scoreDef {change}/>" if change else "") + measure

    def layer(self, staff: int, voice: int, voices: int) -> str:
        rng, left, events = self.rng, 16, ""
        while left:
            duration = rng.choice([d for d in self.durations if max(16 // d, 4) <= left] or [4])
            if voices == 1 and rng.random() < 0.07:
                clef = self.clefs[staff - 1] = rng.choices("GFC", [8, 8, 1])[0]
                events += f'<clef shape="{clef}" line="{CLEFS[clef][0]}"/>'
            centre = CLEFS[self.clefs[staff - 1]][1] + (0 if voices == 1 else 9 - 6 * voice)
            if rng.random() < 0.06:
                graces = [self.note(centre + rng.randint(-3, 7), 'grace="acc" dur="16"')[0] for _ in range(3)]
                events += rng.choice([graces[0], f"<beam>{''.join(graces)}</beam>"])
            dotted = duration == 2 and left >= 12 and rng.random() < 0.4
            beat = "".join(self.chord(staff, voice, centre, duration, dotted) for _ in range(max(duration // 4, 1)))
            events += f"<beam>{beat}</beam>" if duration > 4 and rng.random() < 0.85 else beat
            left -= 12 if dotted else max(16 // duration, 4)
        return events

    def note(self, number: int, extra: str = "", plain: bool = False) -> tuple[str, str]:
        self.count += 1
        if not plain and self.rng.random() < self.accidentals:
            extra += f' accid="{self.rng.choices(["s", "f", "n", "x", "ff"], [6, 6, 6, 1, 1])[0]}"'
        name = f"n{self.count}"
        return f'<note xml:id="{name}" pname="{STEPS[number % 7]}" oct="{number // 7}" {extra}/>', name

    def chord(self, staff: int, voice: int, centre: int, duration: int, dotted: bool) -> str:
        rng, length = self.rng, f'dur="{duration}"' + ' dots="1"' * dotted
        before = dict(self.last.pop((staff, voice), []))
        if rng.random() < 0.08:
            return f"<rest {length}/>"
        held = [number for number in before if rng.random() < 0.8] if rng.random() < 0.3 else []
        tied = rng.random() < 0.6  # the same pitch struck again must not pass for a tie
        numbers = set(held) or {centre + round(max(-14, min(12, rng.gauss(-1, 4.5))))}
        for _ in range(rng.choice([0, 0, 1] if held else [0, 0, 1, 2, 3])):
            numbers.add(max(numbers) + rng.choice([1, 2, 2, 2, 3, 4, 5, 7]))
        notes = {number: self.note(number, plain=number in held) for number in sorted(numbers)}
        top = notes[max(notes)][1]
        if tied:
            self.links += [f'<tie startid="#{before[n]}" endid="#{notes[n][1]}"/>' for n in held]
        if before and not held and rng.random() < 0.25:
            self.links.append(f'<slur startid="#{before[max(before)]}" endid="#{top}"/>')
        if rng.random() < 0.05:
            self.links.append(f'<{rng.choice(["trill", "trill", "turn", "mordent", "fermata"])} startid="#{top}"/>')
        if len(notes) > 2 and rng.random() < 0.08:
            self.links.append(f'<arpeg plist="#{notes[min(notes)][1]} #{top}"/>')
        self.last[staff, voice] = [(number, name) for number, (_, name) in notes.items()]
        accent = f'artic="{rng.choice(["stacc", "stacc", "acc", "ten", "stacciss"])}"' if rng.random() < 0.12 else ""
        return f"<chord {length} {accent}>{''.join(text for text, _ in notes.values())}</chord>"
