"""Private servers that stand in for a screen, a MIDI system and a microphone. Tests use them too."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

PROGRAM = str(Path(sys.executable).with_name("leafturn"))
POLL_SECONDS = 0.02
GRACE_SECONDS = 10  # for a process to end, before it is killed

T = TypeVar("T")
Environment = dict[str, str]


def wait_for(condition: Callable[[], T], what: str, seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting for {what} after {seconds} s.")
        time.sleep(POLL_SECONDS)
    return result


@contextmanager
def running(*command: object, **options: Any) -> Iterator[subprocess.Popen]:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def screen(width: int, height: int) -> Iterator[Environment]:
    command = ["Xvfb", "-noreset", "-displayfd", 1, "-screen", 0, f"{width}x{height}x24"]
    with running(*command, stdout=subprocess.PIPE) as server:
        yield {"DISPLAY": f":{int(server.stdout.readline())}", "SDL_VIDEODRIVER": "x11"}


@contextmanager
def jack(name: str = "leafturn-test") -> Iterator[Environment]:
    # JACK remembers at most eight names, so the same one is used each time.
    names = {"JACK_DEFAULT_SERVER": name, "JACK_NO_START_SERVER": "1", "JACK_NO_AUDIO_RESERVATION": "1"}
    with running("jackd", "-r", "-S", "-n", name, "-d", "dummy", "-p", 256, env=os.environ | names):
        subprocess.run(["jack_wait", "-w", "-t", "30"], env=os.environ | names, check=True, capture_output=True)
        yield names


@contextmanager
def pulse(folder: Path) -> Iterator[Environment]:
    """What is played into its null sink is heard by the default microphone."""
    socket = folder / "pulse.socket"
    modules = [f"module-native-protocol-unix socket={socket} auth-anonymous=1", "module-null-sink norewinds=1"]
    private = os.environ | {
        "HOME": str(folder),
        "XDG_RUNTIME_DIR": str(folder),
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    }
    options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={m}" for m in modules)]
    with running("pulseaudio", *options, env=private):
        wait_for(socket.exists, "PulseAudio")
        (folder / "asound.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        yield {"PULSE_SERVER": f"unix:{socket}", "ALSA_CONFIG_PATH": str(folder / "asound.conf")}
