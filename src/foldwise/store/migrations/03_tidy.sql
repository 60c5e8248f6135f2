CREATE INDEX messages_by_sender ON messages (sender, arrived);
CREATE INDEX messages_by_list ON messages (list_id, arrived) WHERE list_id != '';
CREATE INDEX moves_by_kind ON moves (target, outcome) WHERE mover = 'kind';
CREATE INDEX messages_answered ON messages (sender, list_id) WHERE teacher IN ('corrected', 'kept');
