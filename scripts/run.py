"""Set leafturn up in .venv beside this checkout, then run the demo, the tests, or any of its commands.

python3 scripts/run.py demo
python3 scripts/run.py test
python3 scripts/run.py follow score.pdf
"""

from __future__ import annotations

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PACKAGES = ("follower", "models", "offline", "ui")
PYTHONS = ((3, 12), (3, 11))  # python-rtmidi has no wheels for later ones
TORCH = "torch==2.13.0"
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def base_python() -> str:
    if sys.version_info[:2] not in PYTHONS:
        for major, minor in PYTHONS:
            if (found := shutil.which(f"python{major}.{minor}")) and not subprocess.call([found, "-c", ""]):
                return found
        if sys.version_info[:2] < min(PYTHONS):
            sys.exit("leafturn needs Python 3.11 or 3.12. Install one, and run this again.")
        print("On this Python, python-rtmidi needs a C++ compiler. On 3.12 it needs none.", file=sys.stderr)
    return sys.executable


def pip(*arguments: str, optional: bool = False) -> bool:
    command = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--prefer-binary", *arguments]
    failed = subprocess.call(command, stderr=subprocess.DEVNULL if optional else None)
    if failed and not optional:
        sys.exit("The installation failed; pip's reason is above.")
    return not failed


def set_up(extras: str) -> None:
    stamp = VENV / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if subprocess.call([base_python(), "-m", "venv", str(VENV)]):
        sys.exit("No virtual environment could be made. On Debian or Ubuntu, install python3-venv.")
    if sys.platform == "linux" and not shutil.which("nvidia-smi"):  # PyPI's torch would bring 5 GB of CUDA
        for source in ([], ["--extra-index-url", TORCH_CPU_INDEX]):
            if pip(f"{TORCH}+cpu", "--retries", "1", *source, optional=True):
                break
        else:
            print("torch's CPU build could not be had, so its CUDA build, of 5 GB, is taken.", file=sys.stderr)
    pip(TORCH, "--editable", f"{ROOT}{extras}")
    # Both would otherwise be compiled while the first score opens.
    subprocess.call([str(PROGRAMS / "python"), "-m", "compileall", "-q", *(str(ROOT / name) for name in PACKAGES)])
    if subprocess.call([str(PROGRAMS / "leafturn"), "prepare"], stdout=sys.stderr):
        sys.exit(1)
    stamp.write_text(wanted)


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        set_up("[dev]")
        return subprocess.call([str(PROGRAMS / "python"), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    set_up("")
    signal.signal(signal.SIGINT, lambda *_: None)  # leafturn gets Ctrl-C too, and would be killed while it tidies up
    return subprocess.call([str(PROGRAMS / "leafturn"), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
