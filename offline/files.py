"""Writing files so that a failure leaves nothing half-written and overwrites no input."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import LeafturnError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` once it is whole."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a pipe or /dev/stdout must not be replaced
        return
    target = path.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        os.replace(partial, target)
    except OSError as error:
        raise LeafturnError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        if partial.exists():
            partial.unlink()


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    existing = [path for path in inputs if path.exists()]
    for output in outputs:
        if output and output.exists() and any(output.samefile(path) for path in existing):
            raise LeafturnError(f"{output} is one of the inputs. Choose another name for the output.")
