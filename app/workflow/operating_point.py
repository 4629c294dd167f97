"""Which of the bundle's operating points new drafts use, in every server and worker."""

from sqlalchemy import select

from app.errors import ChestscribeError
from app.storage.tables.evaluation import ChosenOperatingPoint
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.services import Services


def latest_choice(services: Services) -> ChosenOperatingPoint | None:
    latest = select(ChosenOperatingPoint).order_by(ChosenOperatingPoint.number.desc()).limit(1)
    with services.database.read() as session:
        return session.scalar(latest)


def current_operating_point(services: Services) -> str | None:
    """None, or a name that the bundle lacks, means the bundle's default."""
    choice = latest_choice(services)
    return choice.name if choice else None


def choose_operating_point(services: Services, actor: Actor, name: str) -> None:
    require_operating_point(services, name)
    version = services.pipeline.manifest.version
    with services.database.write() as session:
        session.add(ChosenOperatingPoint(name=name, chosen_by=actor.name))
        audit.record(session, actor, "set_operating_point", detail=f"{name}, model {version}")


def require_operating_point(services: Services, name: str) -> None:
    names = [point.name for point in services.pipeline.manifest.operating_points]
    if name not in names:
        raise ChestscribeError(
            f"The model has no such operating point. Choose one of: {', '.join(names)}."
        )
