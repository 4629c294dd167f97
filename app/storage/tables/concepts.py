"""A site's changes to the knowledge graph, and the discovery runs that suggest them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from app.storage.base import Base, utc_now


class GraphChange(Base):
    """Only ever added to: undoing a change is another change."""

    __tablename__ = "graph_changes"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    """One more than the last, so that of two changes made at once only one is stored."""
    action: Mapped[str]
    """synonym, finding, dismissal or undo."""
    text: Mapped[str]
    finding: Mapped[str]
    """What it is a synonym or a kind of."""
    undoes: Mapped[int | None]
    version: Mapped[str]
    """Of the graph after this change."""
    made_by: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=utc_now)


class DiscoveryRun(Base):
    __tablename__ = "discovery_runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[str]
    corpus_name: Mapped[str | None]
    """Of the uploaded file. None is the signed reports."""
    options: Mapped[dict[str, Any]] = mapped_column(JSON)
    started_by: Mapped[str]
    started_at: Mapped[datetime] = mapped_column(default=utc_now)
    reports: Mapped[int | None]
    suggestions: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON, deferred=True)
