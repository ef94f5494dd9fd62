"""Storage: one implementation for SQLite and PostgreSQL."""
