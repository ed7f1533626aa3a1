"""Following a live player and turning the pages."""

from .position import Follower, Position, State
from .stand import Stand, replay

__all__ = ["Follower", "Position", "Stand", "State", "replay"]
