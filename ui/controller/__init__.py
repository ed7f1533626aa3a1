"""All that the app does, for any number of screens. Commands go in and snapshots come out: see `controller`."""
