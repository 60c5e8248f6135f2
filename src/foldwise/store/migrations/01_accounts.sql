CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    version TEXT,
    dropped INTEGER NOT NULL DEFAULT 0,
    habit TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE TABLE places (
    folder INTEGER NOT NULL,
    key TEXT NOT NULL,
    message INTEGER NOT NULL,
    read INTEGER NOT NULL,
    flagged INTEGER NOT NULL,
    shared_id TEXT,
    PRIMARY KEY (folder, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX places_by_message ON places (message);
CREATE INDEX places_by_shared_id ON places (shared_id) WHERE shared_id IS NOT NULL;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    arrived REAL NOT NULL,
    sender TEXT NOT NULL,
    sender_name TEXT NOT NULL,
    subject TEXT NOT NULL,
    list_id TEXT NOT NULL,
    automatic INTEGER NOT NULL,
    refs TEXT NOT NULL,
    role TEXT NOT NULL DEFAULT '',
    folders TEXT NOT NULL DEFAULT '[]',
    home TEXT NOT NULL DEFAULT '',
    gone INTEGER NOT NULL DEFAULT 0,
    read INTEGER NOT NULL DEFAULT 0,
    flagged INTEGER NOT NULL DEFAULT 0,
    read_at REAL,
    waiting_since REAL,
    due REAL,
    pinned INTEGER NOT NULL DEFAULT 0,
    lesson TEXT,
    teacher TEXT,
    taught_at REAL
) STRICT;
CREATE INDEX messages_in_inbox ON messages (arrived) WHERE role = 'inbox' AND NOT gone;
CREATE INDEX messages_due ON messages (due) WHERE due IS NOT NULL;
CREATE TABLE features (message INTEGER PRIMARY KEY, packed BLOB NOT NULL) STRICT;
CREATE TABLE feature_blocks (number INTEGER PRIMARY KEY, packed BLOB NOT NULL) STRICT;
CREATE TABLE changes (message INTEGER PRIMARY KEY, missed INTEGER NOT NULL DEFAULT 0) STRICT;

CREATE TABLE verdicts (
    message INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    taught INTEGER NOT NULL,
    guess TEXT NOT NULL,
    confidence REAL NOT NULL,
    reason TEXT NOT NULL,
    why TEXT NOT NULL,
    candidates TEXT NOT NULL
) STRICT;

CREATE TABLE moves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL,
    identity TEXT NOT NULL,
    at REAL NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    mover TEXT NOT NULL,
    why TEXT NOT NULL,
    confidence REAL,
    key TEXT NOT NULL,
    alone INTEGER NOT NULL,
    undoes INTEGER,
    outcome TEXT NOT NULL,
    lesson TEXT
) STRICT;
CREATE INDEX moves_by_identity ON moves (identity);
CREATE INDEX moves_unanswered ON moves (id) WHERE outcome = 'intended';

CREATE TABLE snapshot (step INTEGER PRIMARY KEY, model BLOB NOT NULL) STRICT;
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    action TEXT NOT NULL,
    message INTEGER,
    details TEXT NOT NULL,
    workings BLOB NOT NULL
) STRICT;
