-- Stored data in format 1. Every later release must open this; never change it.
PRAGMA user_version = 1;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE scores (key TEXT PRIMARY KEY, paths TEXT NOT NULL, pages INTEGER NOT NULL, opened REAL NOT NULL, place TEXT);
CREATE TABLE marks (id INTEGER PRIMARY KEY, score TEXT NOT NULL, kind TEXT NOT NULL, places TEXT NOT NULL);
INSERT INTO settings VALUES
    ('layout', '"scroll"'), ('zoom', '0.8'), ('crop', 'false'), ('night', 'true'), ('cursor', 'false'),
    ('midi', '"Piano"'), ('thru', '"Synth"'), ('transposition', '-2'),
    ('pedal_next', '"control 67"'), ('pedal_previous', '"note 21"'), ('pedal_freeze', '"program 3"');
INSERT INTO scores VALUES ('abc', '["/music/\u00c9tude.pdf"]', 6, 1798711200.0, '[1, 0.5, 0.25]');
INSERT INTO marks VALUES
    (1, 'abc', 'bookmark', '[[2, 0.0, 0.0]]'),
    (2, 'abc', 'jump', '[[1, 0.9, 0.8], [0, 0.1, 0.2]]'),
    (3, 'abc', 'no jump', '[[3, 0.5, 0.5], [2, 0.25, 0.75]]'),
    (4, 'abc', 'loop', '[[0, 0.2, 0.3], [0, 0.6, 0.3]]'),
    (5, 'abc', 'hold', '[[4, 0.1, 0.1]]');
