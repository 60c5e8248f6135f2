"""An invented mailbox to try Foldwise on."""
