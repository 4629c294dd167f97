"""The audit log. It has no foreign keys, as it outlives what it describes."""

from datetime import datetime

from sqlalchemy import BigInteger, Index, Integer
from sqlalchemy.orm import Mapped, mapped_column

from app.storage.base import Base, utc_now


class AuditEvent(Base):
    __tablename__ = "audit_events"
    __table_args__ = (
        Index(None, "actor", "at"),
        Index(None, "action", "at"),
        Index(None, "study_id", "at"),
    )

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    at: Mapped[datetime] = mapped_column(default=utc_now, index=True)
    actor: Mapped[str]
    address: Mapped[str | None]
    action: Mapped[str]
    study_id: Mapped[str | None]
    detail: Mapped[str]
