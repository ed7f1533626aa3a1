"""From a file of either kind to its Performance."""

from os import PathLike
from pathlib import Path

from ...models.performance import Performance
from .midi import is_midi, read_midi


def read_performance(path: str | PathLike[str], *, live: bool = False) -> Performance:
    """Read a MIDI file, or transcribe a recording of a piano.

    Args:
        path: A MIDI file, a sound file or a video.
        live: Hear sound as the microphone does, and keep the time at which each note became known.

    Returns:
        The notes, with times in seconds on the file's clock.

    Raises:
        LeafturnError: The file is missing, damaged, cut off or beyond the limits.
    """
    if is_midi(Path(path)):
        return read_midi(Path(path))
    from .transcription import listen_to, transcribe  # its libraries are slow to load

    return listen_to(Path(path)) if live else transcribe(Path(path))
