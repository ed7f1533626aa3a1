"""How a take went in time: its stops and restarts, and its tempo."""
