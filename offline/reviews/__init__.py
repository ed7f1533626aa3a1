"""What a take shows about the playing."""
