"""The tempo curve and the progress over weeks, as pictures of any size."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from PIL import Image

from ...reviews.progress import Week
from ...reviews.review import Review
from ...reviews.timing.tempo import MINUTE, Beat, beat_of
from . import style

INCHES = 1.5  # high, at any size, so that the lettering keeps its proportion
POINTS = 9.5
HEADROOM = (0.85, 1.12)  # of the lowest and the highest tempo
_DRAWING = Lock()  # matplotlib is not thread-safe


def tempo_chart(review: Review, piece: int, width: int, height: int) -> Image.Image:
    """A line through each bar's median, a dot for each pass, and the passages to practise."""
    sheet = review.sheet
    passes = review.passes[(sheet.bars["piece"][review.passes["bar"]] == piece) & ~np.isnan(review.passes["tempo"])]
    bars = np.arange(passes["bar"].min(), passes["bar"].max() + 1)
    beats = dict.fromkeys(beat_of(sheet, bar) for bar in np.unique(passes["bar"]).tolist())
    with _DRAWING:
        figure, (axes,) = _figure(width, height, 1)
        for number, passage in enumerate(review.passages, 1):
            if sheet.bars["piece"][passage.bars.start] == piece:
                _mark_passage(axes, passage.bars, number)
        axes.plot(passes["bar"], passes["tempo"], ".", color=_shade(style.STEADY), alpha=0.3, markersize=3)
        for beat in beats:  # no line joins tempos that count different notes
            own = [beat_of(sheet, bar) == beat for bar in bars.tolist()]
            axes.plot(bars, np.where(own, review.tempo[bars], np.nan), color=_shade(style.STEADY), linewidth=1.4)
        axes.set_ylim(HEADROOM[0] * np.nanmin(review.tempo[bars]), HEADROOM[1] * np.nanmax(review.tempo[bars]))
        numbers = sheet.bars["number"]
        ticks = MaxNLocator(integer=True, steps=[1, 2, 5, 10]).tick_values(numbers[bars].min(), numbers[bars].max() + 1)
        ticked = [bars[numbers[bars] == tick][0] for tick in ticks if tick in numbers[bars]]
        axes.set_xticks(ticked, [str(number) for number in numbers[ticked]])
        _title(axes, f"{_a_minute(*beats)}, by bar")
        return _picture(figure)


def progress_chart(weeks: Sequence[Week], width: int, height: int) -> Image.Image:
    """Time, tempo and wrong notes, side by side."""
    xs = [(week.monday - weeks[0].monday).days // 7 for week in weeks]
    names = {x: f"{week.monday.day} {week.monday:%b}" for x, week in zip(xs, weeks)}
    with _DRAWING:
        figure, (time, tempo, slips) = _figure(width, height, 3)
        time.bar(xs, [week.seconds / MINUTE for week in weeks], 0.7, color=_shade(style.SLOW))
        tempo.plot(xs, [week.tempo for week in weeks], "o-", color=_shade(style.STEADY), markersize=3.5)
        slips.plot(xs, [week.slips for week in weeks], "o-", color=_shade(style.WRONG), markersize=3.5, clip_on=False)
        slips.set_ylim(0, 1.15 * np.nanmax([1, *(week.slips for week in weeks)]))
        for axes, title in ((time, "Minutes"), (tempo, "Tempo"), (slips, "Wrong notes in 100")):
            _title(axes, title)
            axes.set_xlim(-0.7, xs[-1] + 0.7)
            axes.set_xticks(sorted({xs[0], xs[-1]}))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: names[x]))
        return _picture(figure)


def _mark_passage(axes: Axes, bars: range, number: int) -> None:
    """A white edge parts it from the next, and its number lies over the dots of a bar that was played often."""
    left, right = bars.start - 0.5, bars.stop - 0.5
    tint = _shade(style.PRACTISE_TINT)
    axes.axvspan(left, right, facecolor=tint, edgecolor="white", linewidth=0.6)
    where = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "top"}
    backing = {"facecolor": tint, "linewidth": 0, "pad": 0.5}
    axes.text((left + right) / 2, 0.98, str(number), color=_shade(style.PRACTISE), size=POINTS, bbox=backing, **where)


def _a_minute(beat: Beat, *others: Beat) -> str:
    return "Beats a minute" if others else f"{beat.name.capitalize()}s a minute"


def _figure(width: int, height: int, count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((INCHES * width / height, INCHES), height / INCHES, layout="constrained")
    panels = [figure.add_subplot(1, count, number + 1) for number in range(count)]
    for axes in panels:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(_shade(style.FAINT))
        axes.tick_params(labelsize=POINTS, colors=_shade(style.FAINT), left=False)
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        axes.grid(axis="y", color="0.9")
        axes.set_axisbelow(True)
    return figure, panels


def _title(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", size=POINTS, color=_shade(style.TEXT))


def _picture(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


def _shade(colour: style.Colour) -> str:
    return f"#{bytes(colour).hex()}"
