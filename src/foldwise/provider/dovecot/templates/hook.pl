#!{{ perl }}
# Written by `foldwise provider dovecot`. Sieve runs it with a message on standard input:
#
#   deliver default|kept FOLDERS    prints the folder to file it in, or nothing; FOLDERS exist
#   missing FOLDER                  that folder turned out not to exist
#   moved|flagged FOLDER SOURCE FLAGS
#
# It is Perl because that starts ten times as fast as Python. It loads no module, not even `strict`.

my $SOCKET      = {{ socket | perl }};
my $SPOOL       = {{ spool | perl }};
my $PREFIX      = {{ site.prefix | perl }};
my $SEPARATOR   = {{ site.separator | perl }};
my $SLASH       = {{ slash | perl }};    # Stands for a slash that is not a separator.
my @FOREIGN     = ({{ site.foreign_prefixes | map("perl") | join(", ") }});
my %ROLES       = ({% for name, role in site.roles.items() %}{{ name | perl }} => {{ role | perl }}, {% endfor %});
my $OWN_SCRIPT  = {{ site.active_script | perl }};
my $OWN_SCRIPTS = {{ site.script_folder | perl }};
my $SIEVE_TEST  = {{ sieve_test | perl }};

# Dovecot sets USER. Nothing in the message or the arguments can name another account.
my $account = $ENV{USER};
my ($event, $mailbox, $source, $flags) = @ARGV;
# Dovecot takes unread input for a failure.
my $message = do { local $/; <STDIN> };
my $start   = substr $message, 0, {{ read_bytes }};
my $unique  = join '-', time, $$, int rand 1e15;
my $trial   = "$SPOOL/.$unique.trial";
my $child;

my $silence = time - (stat "$SPOOL/{{ heartbeat }}")[9];
exit if $silence > {{ abandoned_after }};    # Or the spool would grow without end.

if ($event eq 'deliver') {
    my $folder = $mailbox eq 'default' && $silence <= {{ silent_after }} ? choose_in_time() : '';
    my $where  = $folder eq '' ? 'INBOX' : $folder;
    # No mail is filed without a record, and the record says what Sieve was really told.
    print to_dovecot($folder) if tell_daemon(event => 'delivered', folder => $where) && $folder ne '';
}
elsif (!is_foreign($mailbox)) {
    tell_daemon(
        event  => $event,
        folder => from_dovecot($mailbox),
        source => is_foreign($source) ? '' : from_dovecot($source),
        role   => role_of($mailbox),
        map { $_ => index($flags, $_) < 0 ? 'false' : 'true' } qw(read flagged deleted),
    );
}
elsif ($event eq 'moved' && $source ne '' && !is_foreign($source)) {
    tell_daemon(event => 'flagged', folder => from_dovecot($source), deleted => 'true');
}

# Dovecot 2.3 drops the LMTP connection when its own limit on a program runs out, so ours comes first.
sub choose_in_time {
    my $folder = eval {
        local $SIG{ALRM} = sub { die "late\n" };
        local $SIG{PIPE} = 'IGNORE';
        alarm {{ deadline }};
        my $answer = ask_daemon();
        $answer = '' if $answer ne '' && (role_of(to_dovecot($answer)) || is_foreign(to_dovecot($answer)));
        $answer = '' if $answer ne '' && own_script_stores_it();
        alarm 0;
        $answer;
    };
    alarm 0;
    kill 'KILL', $child if $child;
    unlink map { "$trial/$_" } qw(own.sieve own.svbin message);
    rmdir $trial;
    return $folder // '';
}

sub ask_daemon {
    socket my $daemon, {{ af_unix }}, {{ sock_stream }}, 0 or die;
    connect $daemon, pack('H*', '{{ address_head }}') . $SOCKET . "\0" or die;
    my $query = query(receipt => $unique, has => $ARGV[2]);
    syswrite $daemon, "POST /classify?$query HTTP/1.0\r\nContent-Length: " . length($start) . "\r\n\r\n$start"
        or die;
    local $/ = "\r\n\r\n";
    my ($folder) = <$daemon> =~ m{\AHTTP/1\.. 204 .*?\r\nfoldwise-folder: ([^\r]*)\r}si or return '';
    return $folder =~ s/%(..)/chr hex $1/ger;
}

# Sieve passes mail on to us after an explicit `keep` just as when no rule matched. A dry run of the
# person's script tells the two apart. If that fails, the mail stays where their script put it.
sub own_script_stores_it {
    open my $file, '<', expand($OWN_SCRIPT) or return 0;
    my $script = do { local $/; <$file> };
    return 0 if $script !~ /\b(?:keep|include)\b|:copy\b/i;
    # It runs on copies, because sieve-test saves what it compiles beside the script.
    mkdir $trial, 0700 or die;
    write_file("$trial/own.sieve", $script) && write_file("$trial/message", $message) or die;
    my %envelope = (-f => $ENV{SENDER}, -r => $ENV{RECIPIENT}, -a => $ENV{ORIG_RECIPIENT});
    $child = open(my $output, '-|') // die;
    if (!$child) {
        open STDERR, '>', '/dev/null';
        exec $SIEVE_TEST, '-O', '-x', {{ site.script_extensions | perl }},
            map({ $envelope{$_} =~ /.@./ ? ($_, $envelope{$_}) : () } keys %envelope),
            map({ ('-o', $_) } {% if site.version == "2.3" -%}
            "mail_location=maildir:$trial/none", 'plugin/sieve=file:' . expand($OWN_SCRIPTS)
            {%- else -%}
            'mail_driver=maildir', "mail_path=$trial/none", 'sieve_script+=own', 'sieve_script/own/path=' . expand($OWN_SCRIPTS)
            {%- endif %}),
            "$trial/own.sieve", "$trial/message";
        exit 1;
    }
    my $report = do { local $/; <$output> };
    close $output;
    undef $child;
    my ($actions) = $report =~ /Performed actions:(.*)Implicit keep:/s or return 1;
    return $actions =~ /^ \* store message/m;
}

# Through files, so that nobody waits for the daemon, and it misses nothing while it is down.
sub tell_daemon {
    umask 0137;
    return 1 if write_file("$SPOOL/.$unique", "{{ spool_format }} " . query(@_) . "\n$start")
        && rename "$SPOOL/.$unique", "$SPOOL/$unique";
    warn "Cannot write to $SPOOL: $!\n";
    unlink "$SPOOL/.$unique";
    return 0;
}

sub write_file {
    my ($path, $bytes) = @_;
    open my $file, '>', $path or return 0;
    return print({$file} $bytes) && close $file;
}

sub query {
    my %fields = (account => $account, @_);
    return join '&', map { "$_=" . $fields{$_} =~ s/([^A-Za-z0-9])/sprintf '%%%02X', ord $1/ger } keys %fields;
}

sub expand {
    my ($local, $domain) = split /@/, $account, 2;
    my %values = (h => $ENV{HOME}, u => $account, n => $local, d => $domain);
    return $_[0] =~ s/^~/%h/r =~ s/%([hund])/$values{$1}/gr;
}

# Clients delete a folder by moving it into the trash.
sub role_of {
    my ($name) = @_;
    my ($special) = grep { index($name . $SEPARATOR, $_ . $SEPARATOR) == 0 } reverse sort keys %ROLES;
    return $special && $ROLES{$special};
}

# Shared, public and virtual folders teach nothing, and are never a destination.
sub is_foreign {
    my ($name) = @_;
    return $name ne 'INBOX' && (index($name, $PREFIX) != 0 || grep { index($name, $_) == 0 } @FOREIGN);
}

sub from_dovecot {
    my ($name) = @_;
    return $name if $name eq 'INBOX' || $name eq '';
    return join '/', map { s{/}{$SLASH}gr } split /\Q$SEPARATOR/, substr $name, length $PREFIX;
}

sub to_dovecot {
    my ($name) = @_;
    return $PREFIX . join $SEPARATOR, map { $SEPARATOR eq '/' ? $_ : s{$SLASH}{/}gr } split m{/}, $name;
}
