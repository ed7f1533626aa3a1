"""PortAudio, which microphones and speakers share."""

import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any

from ...models.errors import LeafturnError
from .source import hushed

PORTAUDIO = threading.RLock()  # it is not thread-safe
open_streams: set[Any] = set()


def sounddevice_now(user: str) -> Any:
    """Call it with the lock. PortAudio lists devices only when it starts, so while idle it is started again.

    `user` is "microphone" or "speaker", for messages.
    """
    try:
        with hushed():
            started_before = "sounddevice" in sys.modules
            sounddevice = import_module("sounddevice")
            if started_before and not open_streams:
                with suppress(sounddevice.PortAudioError):  # the last start failed
                    sounddevice._terminate()
                sounddevice._initialize()
    except OSError as error:
        raise LeafturnError(f"A {user} needs PortAudio. On Debian or Ubuntu, install libportaudio2.") from error
    except Exception as error:  # its PortAudioError, which has no name while the import fails
        raise LeafturnError(f"The {user} is gone, with the sound system. Start that again.") from error
    return sounddevice


def close_stream(stream: Any) -> None:
    with PORTAUDIO, hushed():
        stream.abort()  # stopping would wait for a device that may be gone
        stream.close()
        open_streams.remove(stream)
