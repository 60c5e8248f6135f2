"""Which of this person's folders, if any? Touches no mailbox, database or clock."""

from foldwise.kernels import refuse_stale_kernels

refuse_stale_kernels()
