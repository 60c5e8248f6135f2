# Written by `foldwise provider dovecot`. It runs after the person's own script.
# It uses `execute`: a `filter` that fails in the wrong way destroys the message.
require ["environment", "fileinto", "imap4flags", "mailbox", "variables",
         "vnd.dovecot.environment", "vnd.dovecot.execute"];

# Mail to user+Folder has its place already.
if not environment :is "vnd.dovecot.default-mailbox" "INBOX" { stop; }

set "place" "default";
if hasflag "\\Flagged" { set "place" "kept"; }

# No event tells of a folder that is still empty.
set "has" "";
{% for folder in kind_folders %}
if mailboxexists {{ (site.prefix ~ folder) | sieve }} { set "has" "${has}{{ folder }},"; }
{% endfor %}

if execute :pipe :output "folder" "{{ hook }}" ["deliver", "${place}", "${has}"] {
    if string :is "${folder}" "" { stop; }
    if mailboxexists "${folder}" {
        fileinto "${folder}";
    } elsif execute :pipe "{{ hook }}" ["missing", "${folder}"] {
        stop;
    }
}
