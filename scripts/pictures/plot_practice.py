"""Plot the cursor and the view against time for a performance with no truth, over the offline alignment."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from leafturn import read_performance, read_sheet, replay
from leafturn.offline.alignment.backtrace import back_trace

ROW_SECONDS = 400
SURE = 0.8  # the offline confidence from which a note stands in for truth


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
    sure = offline.confidence > SURE
    shown = np.zeros((len(turns), len(strips)), bool)
    for row, point in zip(shown, turns):
        for band in point["visible"]:
            row |= (
                (strips["page"] == band["page"]) & (strips["top"] >= band["top"]) & (strips["bottom"] <= band["bottom"])
            )
    edges = np.array([*(point["time"] for point in turns), performance.duration + 1])
    in_view = shown[np.searchsorted(edges, played + 0.1) - 1, sheet.columns["strip"][offline.columns]]
    print(
        f"{len(turns) - 1} changes of view. {sure.mean():.0%} of the notes are placed offline;"
        f" {in_view[sure].sum()} of those {sure.sum()} were on screen."
    )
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
