"""How much of a message is read. No message is too large: the rest of it is never looked at."""

from foldwise.errors import FoldwiseError

READ_BYTES = 128 * 1024  # What a store fetches of each message. The headers must end inside it.
BODY_BYTES = 64 * 1024  # Text and attachment names come from this much of the body.
IDENTITY_BYTES = 32 * 1024  # This much of the body tells apart messages whose headers are alike.
DEEPEST_PART = 256
LONGEST_FIELD = 2000  # A sender or a file's name is looked for in this much of its field.


class Unreadable(FoldwiseError):
    """A message that cannot be parsed. It is counted and left alone."""
