"""Drawing snapshots: the music, the library, the bar, menus and prompts."""
