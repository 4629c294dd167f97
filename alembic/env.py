"""Runs on the locked connection that `app.storage.migrations.migrate` hands over."""

from alembic import context

from app.storage.base import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,  # For its naming convention.
    transactional_ddl=True,
)
context.run_migrations()
