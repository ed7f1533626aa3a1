"""What the writers of random music share."""

import random


class Composer:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    def _happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def _weighted(self, weights: dict[str, int]) -> str:
        return self.rng.choices(list(weights), list(weights.values()))[0]
