-- Null while a message is whole. Once its subject is erased, what the outlook keeps of it.
ALTER TABLE messages ADD COLUMN outline TEXT;
-- The time of a deletion was not noted before, so the last sign of the message stands for it.
UPDATE messages SET gone_at = max(arrived, ifnull(read_at, 0), ifnull(taught_at, 0))
    WHERE gone AND gone_at IS NULL;
CREATE INDEX messages_discarded ON messages (gone_at)
    WHERE outline IS NULL AND (gone OR role IN ('trash', 'junk'));
