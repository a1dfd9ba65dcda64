"""The stores that keep their records in a SQL database. SQLite and PostgreSQL share all but a few statements."""
