"""The summary that Foldwise can put in the inbox."""
