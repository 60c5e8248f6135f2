"""Numbers and outcomes in words, for every front end."""

from foldwise.store.journal import Move, Outcome


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "move"), counted(1200, "move")
    ('1 move', '1,200 moves')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float, decimals: int = 0) -> str:
    """
    >>> percent(0.005, 1), percent(0.02, 1), percent(0.484)
    ('0.5%', '2%', '48%')
    """
    return f"{round(100 * share, decimals):g}%"


def outcome_words(move: Move) -> str:
    """How a move has turned out."""
    if not move.filing and move.outcome is not Outcome.UNDONE:
        return "by you"
    if move.outcome is Outcome.UNSEEN:
        return "read" if move.read else "not yet seen"
    return move.outcome
