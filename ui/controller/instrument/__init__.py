"""The player's instrument: which one is listened to, its taught pedals, and the playing that may be kept."""
