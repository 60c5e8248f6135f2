"""What Dovecot needs in order to ask the daemon, and to tell it what people do."""
