"""Message to features to learner to decision. Touches no mailbox, database or clock."""

from foldwise.kernels import refuse_stale_kernels

refuse_stale_kernels()
