"""Speed, memory and limits."""
