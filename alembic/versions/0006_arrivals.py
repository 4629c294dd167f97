"""Arrivals, deliveries to the PACS, and added model bundles."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    texts = ("kind", "sender", "patient_name", "patient_id", "accession")
    op.create_table(
        "arrivals",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("state", sa.Text, nullable=False, index=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.Column("sender_address", sa.Text),
        sa.Column("bulk_id", sa.Text, index=True),
        sa.Column("group_key", sa.Text, unique=True),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("job_id", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("outcomes", sa.JSON, nullable=False),
    )
    of_arrival = sa.ForeignKey("arrivals.id", ondelete="CASCADE")
    op.create_table(
        "arrived_files",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("arrival_id", sa.Text, of_arrival, nullable=False, index=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
    )
    of_study = sa.ForeignKey("studies.id", ondelete="CASCADE")
    op.create_table(
        "deliveries",
        sa.Column("study_id", sa.Text, of_study, primary_key=True),
        sa.Column("job_id", sa.Text, nullable=False, index=True),
        sa.Column("documents_sent", sa.Integer, nullable=False),
        sa.Column("sent_at", sa.DateTime),
    )
    op.create_table(
        "bundles",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.Column("active", sa.Boolean, nullable=False),
    )
