# Written by `foldwise provider dovecot`. It reports what a person does over IMAP, and changes nothing.
require ["environment", "imap4flags", "imapsieve", "variables",
         "vnd.dovecot.environment", "vnd.dovecot.execute", "vnd.dovecot.imapsieve"];

set "event" "moved";
if environment :is "imap.cause" "FLAG" {
    if not environment :contains "imap.changedflags" ["\\Seen", "\\Flagged", "\\Deleted"] { stop; }
    set "event" "flagged";
} elsif environment :is "imap.cause" "COPY" {
    set "source" "${env.vnd.dovecot.mailbox_from}";
}

if hasflag "\\Seen" { set "flags" "read"; }
if hasflag "\\Flagged" { set "flags" "${flags} flagged"; }
if hasflag "\\Deleted" { set "flags" "${flags} deleted"; }

# As a test, so that a failure cannot fail the person's command.
if execute :pipe "{{ hook }}" ["${event}", "${env.imap.mailbox}", "${source}", "${flags}"] { stop; }
