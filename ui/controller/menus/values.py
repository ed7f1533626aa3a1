"""What stands at the right of a row."""


def switch(on: bool) -> str:
    return "On" if on else "Off"


def tick(chosen: bool) -> str:
    return "✓" if chosen else ""
