"""Each module declares tables on `app.storage.base.Base`, and has a revision in alembic/."""
