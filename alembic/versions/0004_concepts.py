"""A site's changes to the knowledge graph, and discovery runs."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    texts = ("action", "text", "finding", "version", "made_by")
    op.create_table(
        "graph_changes",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.Column("undoes", sa.Integer),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "discovery_runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("job_id", sa.Text, nullable=False),
        sa.Column("corpus_name", sa.Text),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("started_by", sa.Text, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("reports", sa.Integer),
        sa.Column("suggestions", sa.JSON),
    )
