"""Turns the decoded sound of a file or a microphone into the transcriber's: one channel, at one rate."""

from collections.abc import Iterator

import av
import numpy as np

MEMORY = 10.0  # seconds over which channels are compared
# A channel is added while its correlation with the first is above the one, and taken away below the other.
# Between them its gain passes smoothly through zero, since a jump would sound like a struck key.
ADDED_ABOVE = -0.5
SUBTRACTED_BELOW = -0.8


class Mono:
    """Channels in opposite phase, as from a miswired cable, do not cancel. The rate and the channels may change."""

    def __init__(self, rate: int, piece: int | None = None) -> None:
        """`piece` is how many samples are gathered before any are given out."""
        self._rate = rate
        self._piece = piece
        self._resampler: av.AudioResampler | None = None
        self._form: tuple[int, str, str] | None = None
        self._moments: np.ndarray | float = 0.0

    def feed(self, frame: av.AudioFrame) -> Iterator[np.ndarray]:
        form = (frame.sample_rate, frame.layout.name, frame.format.name)
        if self._resampler is None or form != self._form:
            yield from self.flush()
            self._resampler = av.AudioResampler("fltp", rate=self._rate, frame_size=self._piece)
            self._form = form
            self._moments = 0.0
        frame.pts = None
        yield from map(self._mixed, self._resampler.resample(frame))

    def flush(self) -> Iterator[np.ndarray]:
        if self._resampler is not None:
            yield from map(self._mixed, self._resampler.resample(None))
            self._resampler = None

    def _mixed(self, frame: av.AudioFrame) -> np.ndarray:
        channels = np.nan_to_num(frame.to_ndarray(), posinf=0, neginf=0)
        if len(channels) == 1:
            return channels[0]
        # Each channel's running power, and its running product with the first, up to every sample.
        wide = channels.astype(float)
        growth = np.exp(np.arange(1, frame.samples + 1) / (MEMORY * self._rate))
        moments = (self._moments + np.cumsum(np.stack([wide * wide, wide * wide[0]]) * growth, -1)) / growth
        self._moments = moments[..., -1:]
        powers, products = moments
        correlations = products / (np.sqrt(powers * powers[0]) + 1e-20)
        gains = np.interp(correlations, (SUBTRACTED_BELOW, ADDED_ABOVE), (-1, 1))
        return (gains * channels).mean(0, dtype=np.float32)
