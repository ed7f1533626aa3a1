"""What only maintainers run, from the top of a clone: `python -m scripts.FOLDER.NAME`."""
