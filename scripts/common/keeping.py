"""Work that is done once and kept on disk. A run that is stopped leaves no file half-written for the next to find."""

import pickle
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from leafturn.offline.files.writing import replacing

T = TypeVar("T")


def pickled(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        content = pickle.dumps(make())
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(content)
    return pickle.loads(path.read_bytes())


def keep_archive(path: Path, make: Callable[[], dict[str, np.ndarray]]) -> None:
    """Arrays by name, in one .npz file."""
    if not path.exists():
        arrays = make()
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            np.savez(partial, allow_pickle=False, **arrays)


def keep_arrays(folder: Path, names: Sequence[str], make: Callable[[], Iterable[np.ndarray]]) -> list[np.ndarray]:
    """Each in a file of its own. Returns them, mapped into memory."""
    if not (folder / f"{names[-1]}.npy").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, array in zip(names, make()):
            with replacing(folder / f"{name}.npy") as partial:
                np.save(partial, array)
    return mapped_arrays(folder, names)


def mapped_arrays(folder: Path, names: Sequence[str]) -> list[np.ndarray]:
    return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]
