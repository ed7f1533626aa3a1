"""The threads, processes and devices behind a controller that runs in real time."""
