"""Held-out sets, evaluation runs, and the operating point that an admin chose."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.storage.base import Base, utc_now


class HeldOutSet(Base):
    """One split of a data set. Its files stay where they are, and each run reads them afresh."""

    __tablename__ = "held_out_sets"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    path: Mapped[str]
    split: Mapped[str]
    studies: Mapped[int]
    cautions: Mapped[list[str]] = mapped_column(JSON)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class EvaluationRun(Base):
    __tablename__ = "evaluation_runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    set_id: Mapped[str] = mapped_column(
        ForeignKey("held_out_sets.id", ondelete="CASCADE"), index=True
    )
    job_id: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    system: Mapped[str | None]
    """Another system's name. None is the bundle that drafts when the run begins."""
    predictions: Mapped[bytes | None] = mapped_column(deferred=True)
    frontal_alone: Mapped[bool]
    operating_point: Mapped[str | None]

    headline: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    """The small part of `result`, with the model and graph versions. None until it is done."""
    result: Mapped[str | None] = mapped_column(deferred=True)
    worst_cases: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON, deferred=True)
    cases_csv: Mapped[bytes | None] = mapped_column(deferred=True)

    held_out_set: Mapped[HeldOutSet] = relationship(lazy="joined", innerjoin=True)


class ChosenOperatingPoint(Base):
    """The latest row holds."""

    __tablename__ = "operating_point_choices"

    number: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    chosen_by: Mapped[str]
    chosen_at: Mapped[datetime] = mapped_column(default=utc_now)
