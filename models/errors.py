"""The one exception that bad input raises."""

import os
import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# torch, OpenCV and the loader of libraries each have their own way of saying so.
OUT_OF_MEMORY = re.compile("allocate memory|out of memory|Insufficient memory|bad_alloc|failed to map segment")
# So have Python, llvmlite and torch, on a Windows that lacks a recent msvcp140.dll.
MISSING_DLL = re.compile(r"DLL load failed|llvmlite\.dll|WinError (126|1114)")
VISUAL_CPP = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


class LeafturnError(Exception):
    """What all bad input raises. Its message is one line for the user: which file, what is wrong, and what to do."""


class PasswordNeededError(LeafturnError):
    """The PDF is locked, and no password or a wrong one was given."""


class DeviceFailedError(LeafturnError):
    """A GPU has stopped working, or gives wrong answers."""


def require_file(path: Path) -> None:
    if not path.exists():
        raise LeafturnError(f"{path}: no such file. Check the name and the folder.")
    if path.is_dir():
        raise LeafturnError(f"{path} is a folder. Name a file in it.")
    if path.stat().st_size == 0:
        raise LeafturnError(f"{path} is empty. Copy or download it again.")


@contextmanager
def parsing(path: Path, expected: str) -> Iterator[None]:
    """Report whatever a parser raises on a damaged file; they all raise many unrelated types."""
    try:
        yield
    except (LeafturnError, PermissionError, MemoryError):
        raise
    except Exception as error:
        raise LeafturnError(
            f"{path} is cut off, damaged or not {expected}. Copy, download or export it again."
        ) from error


def describe(error: BaseException) -> str:
    """One printable line, whatever a file's name holds. With LEAFTURN_DEBUG set, a fault of ours is raised instead."""
    text = str(error)
    if isinstance(error, MemoryError) or (not isinstance(error, LeafturnError) and OUT_OF_MEMORY.search(text)):
        text = "There is not enough memory. Close other programs, or use a smaller file."
    elif isinstance(error, ImportError | OSError) and MISSING_DLL.search(text):
        text = f"Microsoft's Visual C++ runtime is missing or too old. Install it from {VISUAL_CPP}"
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    elif not isinstance(error, LeafturnError | OSError):
        if os.environ.get("LEAFTURN_DEBUG"):
            raise error
        text = f"An unforeseen {type(error).__name__}: {text.strip()[:200]}. Set LEAFTURN_DEBUG=1 to see where."
    return printable(text)


def printable(text: str) -> str:
    """Without control characters, or the stand-ins for bytes of a file's name that are not text."""
    return "".join("?" if unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") else letter for letter in text)


def hush_pillow() -> None:
    """For our own processes. Its warnings remark on metadata: a picture is either used, or refused in one line."""
    warnings.filterwarnings("ignore", module=r"PIL\.")
