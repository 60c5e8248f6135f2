"""Telling mail that was marked read in one gesture from mail that was opened. Only the second confirms."""

FEWEST_SKIMMED = 5  # Fewer than this may well have been opened one by one.
GLANCE = 1.0  # Seconds. No message is read in less.


def is_skim(newly_read: int, *, seconds: float, none_unread: bool = False) -> bool:
    """For messages of one folder that became read within `seconds`.

    Whoever looks only now and then cannot time them, but sees that none is left unread.

    >>> is_skim(8, seconds=2), is_skim(8, seconds=600), is_skim(8, seconds=600, none_unread=True)
    (True, False, True)
    """
    return newly_read >= FEWEST_SKIMMED and (none_unread or seconds < GLANCE * (newly_read - 1))
