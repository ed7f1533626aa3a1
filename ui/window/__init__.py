"""The desktop window. It draws the controller's snapshots, and passes input on as commands."""
