-- Stored data in format 2. Every later release must open this; never change it.
-- 'def' is 'abc' with a blank page put in front and one page's margin cropped. The fingerprints are left empty.
PRAGMA user_version = 2;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL CHECK (json_valid(value)));
CREATE TABLE versions (
    key TEXT PRIMARY KEY,
    score INTEGER NOT NULL,
    paths TEXT NOT NULL DEFAULT '[]' CHECK (json_valid(paths)),
    replaces TEXT REFERENCES versions,
    pages INTEGER NOT NULL DEFAULT 0,
    added REAL NOT NULL,
    opened REAL,
    title TEXT NOT NULL DEFAULT '',
    composer TEXT NOT NULL DEFAULT '',
    pieces TEXT NOT NULL DEFAULT '[]' CHECK (json_valid(pieces)),
    reading TEXT NOT NULL DEFAULT '',
    problem TEXT NOT NULL DEFAULT ''
);
CREATE INDEX versions_by_score ON versions (score);
CREATE TABLE prints (id INTEGER PRIMARY KEY, fingerprint BLOB NOT NULL, music INTEGER NOT NULL);
CREATE TABLE pages (
    version TEXT NOT NULL REFERENCES versions,
    number INTEGER NOT NULL,
    print INTEGER NOT NULL REFERENCES prints,
    frame TEXT NOT NULL CHECK (json_valid(frame)),
    PRIMARY KEY (version, number)
) WITHOUT ROWID;
CREATE INDEX pages_by_print ON pages (print);
CREATE TABLE marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version TEXT NOT NULL REFERENCES versions,
    kind TEXT NOT NULL,
    places TEXT NOT NULL CHECK (json_valid(places)),
    detail TEXT NOT NULL DEFAULT 'null' CHECK (json_valid(detail))
);
CREATE INDEX marks_by_version ON marks (version);
CREATE TABLE details (
    id INTEGER PRIMARY KEY,
    version TEXT NOT NULL REFERENCES versions,
    name TEXT NOT NULL,
    value TEXT NOT NULL CHECK (json_valid(value)),
    UNIQUE (version, name)
);
CREATE TABLE tags (version TEXT NOT NULL REFERENCES versions, tag TEXT NOT NULL, PRIMARY KEY (version, tag));
CREATE TABLE folders (path TEXT PRIMARY KEY CHECK (json_valid(path)));
CREATE TABLE files (
    paths TEXT PRIMARY KEY CHECK (json_valid(paths)),
    version TEXT REFERENCES versions,
    alone INTEGER NOT NULL DEFAULT 0,
    hidden INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'here',
    stamp TEXT NOT NULL DEFAULT '',
    opened REAL,
    problem TEXT NOT NULL DEFAULT ''
);
CREATE TABLE setlists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    items TEXT NOT NULL DEFAULT '[]' CHECK (json_valid(items))
);
INSERT INTO settings VALUES
    ('layout', '"scroll"'), ('zoom', '0.8'), ('crop', 'false'), ('night', 'true'), ('cursor', 'false'), ('lead', '8.0'),
    ('midi', '"Piano"'), ('thru', '"Synth"'), ('transposition', '-2'), ('keep_takes', 'false'),
    ('pedal_next', '"control 67"'), ('pedal_previous', '"note 21"'), ('pedal_freeze', '"program 3"');
INSERT INTO versions VALUES
    ('abc', 1, '["/backup/\u00c9tude.pdf"]', NULL, 6, 1798711200.0, 1798711200.0, '', '', '[]', 'format 1', ''),
    ('def', 1, '["/music/\u00c9tude.pdf"]', 'abc', 7, 1798797600.0, 1798797600.0, 'Etudes', 'Chopin',
        '[["No. 1", [1, 0.1, 0.1]], ["No. 2", [5, 0.1, 0.1]]]', 'an older reader', ''),
    ('ghi', 2, '["/stick/1.jpg", "/stick/2.jpg"]', NULL, 2, 1798797600.0, NULL, '', '', '[]', '', 'no music was found.');
INSERT INTO prints VALUES (1, x'', 1), (2, x'', 1), (3, x'', 1), (4, x'', 1), (5, x'', 1), (6, x'', 1), (7, x'', 0);
INSERT INTO pages VALUES
    ('abc', 0, 1, '[0.1, 0.1, 0.9, 0.9]'), ('abc', 1, 2, '[0.1, 0.1, 0.9, 0.9]'), ('abc', 2, 3, '[0.1, 0.1, 0.9, 0.9]'),
    ('abc', 3, 4, '[0.1, 0.1, 0.9, 0.9]'), ('abc', 4, 5, '[0.1, 0.1, 0.9, 0.9]'), ('abc', 5, 6, '[0.1, 0.1, 0.9, 0.9]'),
    ('def', 0, 7, '[0, 0, 1, 1]'), ('def', 1, 1, '[0.1, 0.1, 0.9, 0.9]'), ('def', 2, 2, '[0.0, 0.1, 0.9, 0.9]'),
    ('def', 3, 3, '[0.1, 0.1, 0.9, 0.9]'), ('def', 4, 4, '[0.1, 0.1, 0.9, 0.9]'), ('def', 5, 5, '[0.1, 0.1, 0.9, 0.9]'),
    ('def', 6, 6, '[0.1, 0.1, 0.9, 0.9]');
INSERT INTO marks VALUES
    (1, 'abc', 'bookmark', '[[2, 0.0, 0.0]]', '"Coda"'),
    (2, 'abc', 'jump', '[[1, 0.9, 0.8], [0, 0.1, 0.2]]', 'null'),
    (3, 'abc', 'no jump', '[[3, 0.5, 0.5], [2, 0.25, 0.75]]', 'null'),
    (4, 'abc', 'loop', '[[0, 0.2, 0.3], [0, 0.6, 0.3]]', 'null'),
    (5, 'def', 'hold', '[[5, 0.1, 0.1]]', 'null'),
    (6, 'abc', 'bar number', '[[1, 0.5, 0.5]]', '17'),
    (7, 'def', 'of a kind to come', '[[1, 0.5, 0.5]]', '{"anything": [1, 2]}');
INSERT INTO details VALUES
    (1, 'abc', 'zoom', '0.5'), (2, 'abc', 'layout', '"half"'), (3, 'def', 'layout', '"two"'),
    (4, 'abc', 'place', '[1, 0.5, 0.25]'), (5, 'abc', 'title', '"\u7df4\u7fd2\u66f2"'), (6, 'def', 'composer', '""');
INSERT INTO tags VALUES ('abc', 'Exam'), ('def', 'Recital');
INSERT INTO folders VALUES ('"/music"');
INSERT INTO files VALUES
    ('["/music/\u00c9tude.pdf"]', 'def', 0, 0, 'here', '9000@1798797600000000000', 1798797600.0, ''),
    ('["/backup/\u00c9tude.pdf"]', 'abc', 1, 0, 'here', '8000@1798711200000000000', 1798711200.0, ''),
    ('["/music/deleted.pdf"]', 'abc', 0, 0, 'gone', '8000@1798711200000000000', NULL, ''),
    ('["/music/hidden.pdf"]', 'abc', 0, 1, 'here', '8000@1798711200000000000', NULL, ''),
    ('["/music/bad.pdf"]', NULL, 0, 0, 'here', '70@1798711200000000000', NULL, 'It is cut off.'),
    ('["/stick/1.jpg", "/stick/2.jpg"]', 'ghi', 1, 0, 'away', '50@1 60@2', NULL, '');
INSERT INTO setlists VALUES (1, 'Sunday', '[{"key": "ghi"}, {"key": "abc", "title": "No. 2", "place": [4, 0.1, 0.1]}]');
