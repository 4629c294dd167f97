"""Studies, their images, drafts and reports, and the search index."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _create_part_of_study(table: str, numbered_by: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("study_id", sa.Text, _of_study(), primary_key=True),
        sa.Column(numbered_by, sa.Integer, primary_key=True),
        *columns,
    )


def _of_study() -> sa.ForeignKey:
    return sa.ForeignKey("studies.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        *_required(status=sa.Text, revision=sa.Integer, draft_revision=sa.Integer),
        *_required(source=sa.Text, received_at=sa.DateTime, day=sa.Date),
        sa.Column("signed_at", sa.DateTime),
        sa.Column("signed_by", sa.Text),
        sa.Column("patient_id", sa.Text, nullable=False, index=True),
        *_required(patient_id_issuer=sa.Text, patient_name=sa.Text, sex=sa.Text),
        sa.Column("birth_date", sa.Date),
        sa.Column("age_years", sa.Double),
        sa.Column("study_uid", sa.Text, nullable=False, index=True),
        sa.Column("accession_number", sa.Text, nullable=False),
        sa.Column("study_date", sa.Date),
        *_required(route=sa.Text, abnormal_probability=sa.Double, critical=sa.Boolean),
        *_required(rank=sa.Double, frontal_image=sa.Integer),
        *_required(stated_findings=sa.JSON, warnings=sa.JSON),
        sa.Index("ix_studies_status_rank_number_day", "status", "rank", "number", "day"),
        sa.Index("ix_studies_status_number_day", "status", "number", "day"),
        sqlite_autoincrement=True,
    )
    _create_part_of_study(
        "study_images",
        "number",
        *_required(view=sa.Text, view_forced=sa.Boolean, used=sa.Boolean),
        *_required(file_name=sa.Text, key=sa.Text, header=sa.JSON),
        *_required(quarter_turns=sa.Integer, was_negative=sa.Boolean, thumbnail=sa.LargeBinary),
    )
    _create_part_of_study(
        "machine_drafts",
        "revision",
        *_required(model_version=sa.Text, device=sa.Text, operating_point=sa.Text),
        *_required(route=sa.Text, abnormal_probability=sa.Double),
        *_required(findings_text=sa.Text, impression_text=sa.Text, timings_ms=sa.JSON),
        *_required(not_assessed=sa.JSON, scores=sa.JSON, heat_maps=sa.LargeBinary),
    )
    _create_part_of_study(
        "revisions",
        "number",
        sa.Column("author", sa.Text),
        *_required(draft_revision=sa.Integer, created_at=sa.DateTime),
        *_required(findings=sa.Text, impression=sa.Text),
    )
    _create_part_of_study(
        "addenda", "number", *_required(author=sa.Text, created_at=sa.DateTime, text=sa.Text)
    )
    op.create_table(
        "study_fingerprints",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("study_id", sa.Text, _of_study(), nullable=False, index=True),
    )
    texts = dict.fromkeys(("month", "model_version", "drafted", "signed"), sa.Text)
    op.create_table(
        "signed_outcomes",
        sa.Column("study_id", sa.Text, _of_study(), primary_key=True),
        *_required(**texts, unchanged=sa.Boolean),
        sa.Index("ix_signed_outcomes", *texts, "unchanged"),
    )
    op.create_table("deleted_studies", sa.Column("study_id", sa.Text, primary_key=True))

    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE search_index USING fts5(terms, tokenize=ascii)")
    else:
        op.execute("CREATE TABLE search_index (rowid integer PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute("CREATE INDEX ix_search_index_terms ON search_index USING gin (terms)")
