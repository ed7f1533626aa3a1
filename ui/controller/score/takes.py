"""The takes that are stored of an open score."""

from pathlib import Path

from ....models.errors import LeafturnError
from ..session import Session


class Takes:
    """Those of all the score's versions. The one that is being played is the recorder's."""

    def __init__(self, session: Session, key: str) -> None:
        self._store = session.store
        self._recorder = session.instrument.recorder
        self._key = key

    def stored(self) -> list[Path]:
        return self._store.takes(self._key)

    def named(self, name: str) -> Path:
        """It is looked up, so that a name can lead to no other file."""
        for take in self.stored():
            if take.name == name:
                return take
        raise LeafturnError("That take is gone.")

    def delete(self, name: str) -> None:
        self._delete([self.named(name)])

    def delete_all(self) -> None:
        """The one that is being played too."""
        self._recorder.discard()
        self._delete(self.stored())

    def _delete(self, takes: list[Path]) -> None:
        self._recorder.let_go_of(takes)
        self._store.delete_takes(self._key, takes)
