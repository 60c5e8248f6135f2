ALTER TABLE messages ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN kind_confidence REAL NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN urgent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN unsubscribe TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN dmarc TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN id_digest TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN parent_digest TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN recipient_digests TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN gone_at REAL;
ALTER TABLE messages ADD COLUMN in_tray INTEGER NOT NULL DEFAULT 0;
CREATE INDEX messages_in_tray ON messages (arrived) WHERE in_tray AND NOT gone;
CREATE INDEX messages_by_arrival ON messages (arrived);
CREATE TABLE contacts (relation TEXT, digest TEXT, PRIMARY KEY (relation, digest)) STRICT, WITHOUT ROWID;
ALTER TABLE folders ADD COLUMN newest REAL;

-- Mail that the person chose to leave is told from mail that only lay.
UPDATE messages SET teacher = 'kept' WHERE lesson = '[""]' AND teacher = 'chosen' AND pinned
    AND waiting_since IS NULL AND role = 'inbox';

-- The new columns come from the mail itself, and reading it again also brings lost lessons back.
INSERT OR REPLACE INTO state SELECT 'reread', 'true' FROM state WHERE key = 'synced_at';
INSERT OR REPLACE INTO state SELECT 'relearn', 'true' FROM snapshot;
