"""The stored format, and the way to it from each older one. docs/files.md says what the tables hold."""

from sqlite3 import Connection

FORMAT = 2
FROM_FORMAT_1 = "format 1"  # the `reading` of a version whose pages were never fingerprinted

# SQLite tests these constraints when it checks a file, so a damaged value is found before it is used.
SCHEMA = """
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
)
"""
TABLES_OF_FORMAT_1 = ("settings", "scores", "marks")


def format_of(database: Connection) -> int:
    """0 for a new database."""
    return database.execute("PRAGMA user_version").fetchone()[0]


def bring_up_to_date(database: Connection) -> None:
    """Within the caller's transaction. It writes even to one that is up to date, which shows that it can."""
    match format_of(database):
        case 0:
            _create(database)
        case 1:
            _from_format_1(database)
    database.execute(f"PRAGMA user_version = {FORMAT}")


def _create(database: Connection) -> None:
    for statement in SCHEMA.split(";"):  # `executescript` would commit
        database.execute(statement)


def _from_format_1(database: Connection) -> None:
    """Each key keeps its own marks, and the keys that one file has had become one score, which has all their takes.

    No take is moved, so the transaction is the whole migration.
    """
    settings, scores, marks = (database.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES_OF_FORMAT_1)
    for table in TABLES_OF_FORMAT_1:
        database.execute(f"DROP TABLE {table}")
    _create(database)

    score_at: dict[str, int] = {}  # by a file's paths
    for key, paths, pages, opened, place in sorted(scores, key=lambda row: row["opened"]):
        database.execute(
            "INSERT INTO versions (key, score, paths, pages, added, opened, reading) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (key, score_at.setdefault(paths, len(score_at) + 1), paths, pages, opened, opened, FROM_FORMAT_1),
        )
        database.execute("REPLACE INTO files (paths, version, alone, opened) VALUES (?, ?, 1, ?)", (paths, key, opened))
        if place:
            database.execute("INSERT INTO details (version, name, value) VALUES (?, 'place', ?)", (key, place))

    def require_version(key: str) -> None:
        """On a full disk, a score could be opened without being noted."""
        database.execute(
            "INSERT OR IGNORE INTO versions (key, score, added) SELECT ?, coalesce(max(score), 0) + 1, 0 FROM versions",
            (key,),
        )

    for row, value in settings:
        key, _, name = row.rpartition("/")
        if key:
            require_version(key)
            database.execute("INSERT INTO details (version, name, value) VALUES (?, ?, ?)", (key, name, value))
        else:
            database.execute("INSERT INTO settings VALUES (?, ?)", (name, value))
    for mark in marks:
        require_version(mark["score"])
        database.execute("INSERT INTO marks (id, version, kind, places) VALUES (?, ?, ?, ?)", tuple(mark))
