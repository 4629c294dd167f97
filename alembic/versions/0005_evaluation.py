"""Held-out sets, evaluation runs and the chosen operating point."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "held_out_sets",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("split", sa.Text, nullable=False),
        sa.Column("studies", sa.Integer, nullable=False),
        sa.Column("cautions", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    of_set = sa.ForeignKey("held_out_sets.id", ondelete="CASCADE")
    op.create_table(
        "evaluation_runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("set_id", sa.Text, of_set, nullable=False),
        sa.Column("job_id", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("system", sa.Text),
        sa.Column("predictions", sa.LargeBinary),
        sa.Column("frontal_alone", sa.Boolean, nullable=False),
        sa.Column("operating_point", sa.Text),
        sa.Column("headline", sa.JSON),
        sa.Column("result", sa.Text),
        sa.Column("worst_cases", sa.JSON),
        sa.Column("cases_csv", sa.LargeBinary),
    )
    op.create_index("ix_evaluation_runs_set_id", "evaluation_runs", ["set_id"])
    op.create_table(
        "operating_point_choices",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("chosen_by", sa.Text, nullable=False),
        sa.Column("chosen_at", sa.DateTime, nullable=False),
    )
