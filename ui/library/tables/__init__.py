"""The SQLite database: its formats, and the queries on it."""
