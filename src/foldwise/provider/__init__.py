"""Many accounts, sorted at delivery: the daemon, what it hears from a mail server, and bulk learning."""
