"""A limit on wrong tokens and cookies. It never holds up a device that is signed in."""


class GuessLimit:
    SECONDS = 60
    MOST_FROM_ONE = 10
    MOST_IN_ALL = 200  # A client may have many addresses.

    def __init__(self) -> None:
        # A signed-out view that keeps sending its old cookie has guessed only once.
        self._wrong: dict[tuple[str, int], float] = {}

    def allows(self, client: str, now: float) -> bool:
        self._wrong = {guess: at for guess, at in self._wrong.items() if 0 <= now - at < self.SECONDS}
        own = sum(each == client for each, _ in self._wrong)
        return own < self.MOST_FROM_ONE and len(self._wrong) < self.MOST_IN_ALL

    def count(self, client: str, guess: str, now: float) -> None:
        self._wrong[client, hash(guess)] = now
