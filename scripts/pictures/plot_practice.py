"""Plot the cursor and the view against time for a performance with no truth, over the offline alignment.

It also prints how often the line being played was in view, and how often the screen was tidy: two bands at most, each
at its own height, besides one inset that is not being played. The offline alignment stands in for truth.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from leafturn import read_performance, read_sheet, replay
from leafturn.follower.stand import Point
from leafturn.models.sheet import Table
from leafturn.offline.alignment.backtrace import back_trace

ROW_SECONDS = 400
SURE = 0.8  # the offline fit from which a note stands in for truth
ANSWER_SECONDS = 0.1  # after a note, at which the screen is looked at
IN_PLACE = 0.03  # page heights by which a band may stand from its place on its page


def strips_in(bands: list[dict], strips: Table) -> np.ndarray:
    """For each strip, whether its staves show whole."""
    shown = np.zeros(len(strips), bool)
    for band in bands:
        shown |= (
            (strips["page"] == band["page"]) & (band["top"] <= strips["top"]) & (strips["bottom"] <= band["bottom"])
        )
    return shown


def tidy_for(point: Point, strips: Table) -> np.ndarray:
    """For each strip, whether the screen is tidy while it is played."""
    insets = [band for band in point["visible"] if band.get("inset")]
    pages = [band for band in point["visible"] if not band.get("inset")]
    in_place = all(abs(band["screen_top"] - band["top"]) <= IN_PLACE for band in pages)
    return (in_place and len(pages) <= 2 and len(insets) <= 1) & ~strips_in(insets, strips)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("score", "performance", "plot"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    sheet = read_sheet(options.score)
    performance = read_performance(options.performance, live=True)
    trace = list(replay(sheet, performance))
    along = sheet.along()
    strips = sheet.strips
    times = np.array([point["time"] for point in trace])
    lines = along[[point["column"] for point in trace]]
    following = np.array([point["state"] == "following" for point in trace])
    turns = [point for point, before in zip(trace, [{}, *trace]) if point["visible"] != before.get("visible")]
    offline = back_trace(sheet, performance.notes)
    played = np.array([note.time for note in performance.notes])
    sure = offline.fit > SURE
    shown = np.array([strips_in(point["visible"], strips) for point in turns])
    tidy = np.array([tidy_for(point, strips) for point in turns])
    edges = np.array([*(point["time"] for point in turns), performance.duration + 1])
    looks = (np.searchsorted(edges, played[sure] + ANSWER_SECONDS) - 1, sheet.columns["strip"][offline.columns[sure]])
    print(f"{len(turns) - 1} changes of view. {sure.mean():.0%} of the notes are placed offline.")
    if sure.any():
        print(f"Of those {sure.sum()}: in view {shown[looks].mean():.1%}, tidy {tidy[looks].mean():.1%}.")
    rows = int(performance.duration // ROW_SECONDS) + 1
    figure = Figure((16, 3.5 * rows), layout="constrained")
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        axes.pcolormesh(edges, np.arange(len(strips) + 1), shown.T, cmap="Blues", vmin=0, vmax=5)
        axes.plot(played[sure], along[offline.columns[sure]], ".", color="gold", markersize=6, label="offline")
        for chosen, colour, label in ((following, "black", "following"), (~following, "tab:red", "unsure")):
            axes.plot(times[chosen], lines[chosen], ".", color=colour, markersize=2, label=label)
        axes.set(xlim=(row * ROW_SECONDS, (row + 1) * ROW_SECONDS), ylabel="Line (blue: on screen)")
    figure.axes[0].legend(markerscale=3)
    figure.savefig(options.plot)


if __name__ == "__main__":
    main()
