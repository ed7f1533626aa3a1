-- Stored data in format 2. Every later release must open this; never change it.
-- 'def' is 'abc' with a blank page put in front and one page's margin cropped. Their fingerprints hold only a frame.
-- 'jkl' has the whole print of the page that books.py calls 41.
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
CREATE TABLE prints (id INTEGER PRIMARY KEY, fingerprint BLOB NOT NULL, notes BLOB NOT NULL);
CREATE TABLE pages (
    version TEXT NOT NULL REFERENCES versions,
    number INTEGER NOT NULL,
    plate INTEGER NOT NULL,
    print INTEGER NOT NULL REFERENCES prints,
    PRIMARY KEY (version, number)
) WITHOUT ROWID;
CREATE INDEX pages_by_plate ON pages (plate);
CREATE TABLE marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version TEXT NOT NULL REFERENCES versions,
    kind TEXT NOT NULL,
    places TEXT NOT NULL CHECK (json_valid(places)),
    detail TEXT NOT NULL DEFAULT 'null' CHECK (json_valid(detail))
);
CREATE INDEX marks_by_version ON marks (version);
CREATE TABLE pencil (
    version TEXT NOT NULL REFERENCES versions,
    page INTEGER NOT NULL CHECK (page >= 0),
    id TEXT PRIMARY KEY,
    made REAL NOT NULL,
    tool TEXT NOT NULL,
    colour TEXT NOT NULL CHECK (length(colour) = 7 AND colour GLOB '#*' AND colour NOT GLOB '?*[^0-9a-f]*'),
    size REAL NOT NULL CHECK (size > 0),
    points BLOB NOT NULL CHECK (length(points) > 0 AND length(points) % 4 = 0),
    upper REAL NOT NULL,
    lower REAL NOT NULL,
    text TEXT NOT NULL DEFAULT '',
    turns INTEGER NOT NULL DEFAULT 0,
    anchor TEXT CHECK (anchor IS NULL OR json_valid(anchor))
);
CREATE INDEX pencil_by_version ON pencil (version);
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
CREATE TABLE devices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    secret TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    paired REAL NOT NULL,
    used REAL NOT NULL,
    settings TEXT NOT NULL DEFAULT '{}' CHECK (json_valid(settings))
);
INSERT INTO settings VALUES
    ('layout', '"scroll"'), ('zoom', '0.8'), ('crop', 'false'), ('night', 'true'), ('cursor', 'false'), ('lead', '8.0'),
    ('midi', '"Piano"'), ('thru', '"Synth"'), ('transposition', '-2'), ('keep_takes', 'false'),
    ('pedal_next', '"control 67"'), ('pedal_previous', '"note 21"'), ('pedal_freeze', '"program 3"');
INSERT INTO versions VALUES
    ('abc', 1, '["/backup/\u00c9tude.pdf"]', NULL, 6, 1798711200.0, 1798711200.0, '', '', '[]', 'format 1', ''),
    ('def', 1, '["/music/\u00c9tude.pdf"]', 'abc', 7, 1798797600.0, 1798797600.0, 'Etudes', 'Chopin',
        '[["No. 1", [1, 0.1, 0.1]], ["No. 2", [5, 0.1, 0.1]]]', 'an older reader', ''),
    ('ghi', 2, '["/stick/1.jpg", "/stick/2.jpg"]', NULL, 2, 1798797600.0, NULL, '', '', '[]', '', 'no music was found.'),
    ('jkl', 3, '["/music/air.pdf"]', NULL, 1, 1798797600.0, NULL, '', '', '[]', 'an older reader', '');
INSERT INTO prints VALUES
    (1, CAST(x'00300030003b003b' || zeroblob(384) AS BLOB), x'8082007f'),
    (2, CAST(x'00000030003b003b' || zeroblob(384) AS BLOB), x'8082007f'),
    (3, x'', x''),
    (4, x'bd2e6a2d2d3b3e3bb0990c90c964300301b0192c000301801b0c00000000000000000000000000000000002086082002002086186082086004186186082000000180180000000002000082000482010486000c86032486082d96432430486030c86030db6030d80020d30000180000000000000000000000000002000002080086002002080086086086182080186186186000180180006000000000402000082400492480186410c92490196c32d92c32430c32000026c00186000004c00180000000000000000000000000002080082000002080186002006002186086082006100186180006000180180004000080002012000480002036400d80006426412c82492484cb60164b0c001b2036c800001800300000000000000000000000020800000800020800001820861820821861820820860061800060860000000000000000000020900020900124b00060920324324061b20b0c06490586580404db0c00c00004180c00c000000000000000000000000000000020000000800020800800820860820820',
        x'7f007d007f840084007c81007a007c860082007a7c007d007c85008400787b007a007f007b007e87007c008286007b00797c007a007c7f0085007885007d007f88007f007c7f00860079810086008284007e00787b007b0080870081008287008400787a0082007d008800798600870084880086007a8100860079850081007b83007e007f800086007f88007b007e84007d007e840081007d880081007d88008700797d007d007a7b007d008086007b007c840085007a82007b007c8100870079890085');
INSERT INTO pages VALUES
    ('abc', 0, 1, 1), ('abc', 1, 2, 1), ('abc', 2, 3, 1), ('abc', 3, 4, 1), ('abc', 4, 5, 1), ('abc', 5, 6, 1),
    ('def', 0, 7, 3), ('def', 1, 1, 1), ('def', 2, 2, 2), ('def', 3, 3, 1), ('def', 4, 4, 1), ('def', 5, 5, 1),
    ('def', 6, 6, 1), ('jkl', 0, 8, 4);
INSERT INTO marks VALUES
    (1, 'abc', 'bookmark', '[[2, 0.0, 0.0]]', '"Coda"'),
    (2, 'abc', 'jump', '[[1, 0.9, 0.8], [0, 0.1, 0.2]]', 'null'),
    (3, 'abc', 'no jump', '[[3, 0.5, 0.5], [2, 0.25, 0.75]]', 'null'),
    (4, 'abc', 'loop', '[[0, 0.2, 0.3], [0, 0.6, 0.3]]', 'null'),
    (5, 'def', 'hold', '[[5, 0.1, 0.1]]', 'null'),
    (6, 'abc', 'bar number', '[[1, 0.5, 0.5]]', '17'),
    (7, 'def', 'of a kind to come', '[[1, 0.5, 0.5]]', '{"anything": [1, 2]}'),
    (8, 'jkl', 'bookmark', '[[0, 0.5, 0.5]]', '"Air"');
INSERT INTO pencil VALUES
    ('abc', 0, 'a stroke', 1798711201.0, 'pen', '#d42a20', 0.002, x'0040008000c00080', 0.5, 0.5, '', 0, NULL),
    ('abc', 1, 'a text', 1798711202.0, 'text', '#1a56d6', 0.015, x'00800040', 0.25, 0.25, 'Тише', 0, NULL),
    ('def', 2, 'a finger', 1798711203.0, 'fingering', '#d42a20', 0.013, x'00800080', 0.5, 0.5, '3', 0,
        '[4, 32, 123456, 2, 0.5, 0.52]'),
    ('def', 2, 'a stamp', 1798711204.0, 'of a tool to come', '#000000', 0.01, x'00800080', 0.5, 0.5, '', 0, NULL);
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
-- Its secret is 'open sesame', and it was last used in the year 2200.
INSERT INTO devices VALUES (1, '41ef4bb0b23661e66301aac36066912dac037827b4ae63a7b1165a5aa93ed4eb', 'iPad', 1790000000, 7258118400, '{"layout": "two"}');
