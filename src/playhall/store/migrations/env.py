"""Runs migrations on the connection, and in the transaction, that the store has opened."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="playhall_version"
)
context.run_migrations()
