"""Whether the music is offered to tablets, and which of them may have it. `ui.web` carries this out."""

import secrets
from pathlib import Path
from typing import NamedTuple

from ..library.devices import Devices
from . import commands
from .commands import Command, Show, Topic
from .session import ScreenState, Session

CODE_SECONDS = 300.0
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # no two of which look alike
CODE_LENGTH = 10
PAIRING_PATH = "/pair"


class Invitation(NamedTuple):
    """It pairs one device, once."""

    address: str  # such as "http://192.168.1.20:8573"
    code: str
    expires: float

    @property
    def link(self) -> str:
        return f"{self.address}{PAIRING_PATH}?code={self.code}"

    @property
    def typed_code(self) -> str:
        half = len(self.code) // 2
        return f"{self.code[:half]}-{self.code[half:]}"


class Sharing:
    """Nothing is shared until it is asked for, and that holds for one run.

    Attributes:
        address: Where the server listens, once it does.
        failure: Why it could not, when it was last asked for.
        removed: The devices that were removed in this run.
        uploads: The folder for the files that devices send.
    """

    def __init__(self, session: Session) -> None:
        self.address = ""
        self.failure = ""
        self.removed: set[int] = set()
        self.uploads = session.store.folder / "uploads"
        self.devices = Devices(session.store.database)
        self._session = session
        self._invitation: Invitation | None = None
        self._shown: tuple = ()

    @property
    def wanted(self) -> bool:
        return self._session.sharing

    @property
    def invitation(self) -> Invitation | None:
        """The one that would be honoured now."""
        invitation = self._invitation
        return invitation if invitation and self._session.now < invitation.expires else None

    @property
    def connected(self) -> frozenset[int]:
        return frozenset(screen.device for screen in self._session.screens.values() if screen.device is not None)

    def start(self) -> None:
        self._session.sharing = True
        self.failure = ""

    def stop(self, failure: str = "") -> None:
        self._session.sharing = False
        self.failure = failure
        self.address = ""
        self._invitation = None

    def invite(self) -> Invitation:
        """Any earlier code is void."""
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
        self._invitation = Invitation(self.address, code, self._session.now + CODE_SECONDS)
        return self._invitation

    def pair(self, code: str, name: str) -> str | None:
        """Returns the new device's secret, or None for a code that is wrong, spent or too old."""
        invitation = self.invitation
        typed = "".join(filter(str.isalnum, code.upper())).encode()
        if invitation is None or not secrets.compare_digest(typed, invitation.code.encode()):
            return None
        self._invitation = None
        secret = self.devices.add(name)
        self._session.say(f"{name} is paired")
        return secret

    def receive(self, score: Path) -> None:
        """Add a file that a device has sent, or a folder, to the library."""
        self._session.library.add([score])
        self._session.say(f"Added {score.name} to the library")

    def handle(self, screen: ScreenState, command: Command) -> bool:
        """Whether it was one for sharing."""
        match command:
            case Show(topic=Topic.TABLET):
                self.start()
                return False  # its menu is still to be shown
            case commands.StopSharing():
                screen.close_panel()
                self.stop()
            case commands.RemoveDevice(device=device):
                self.devices.remove(device)
                self.removed.add(device)
            case _:
                return False
        return True

    def tick(self) -> bool:
        """Keep a good code in the menu while that is open. Returns whether the menu is out of date."""
        if not any(screen.showing == Show(Topic.TABLET) for screen in self._session.screens.values()):
            return False
        if self.address and self.invitation is None:
            self.invite()
        before, self._shown = self._shown, (self.invitation, self.failure, self.connected)
        return before != self._shown
