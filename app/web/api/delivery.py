"""Whether a signed report has reached the PACS."""

from fastapi import APIRouter

from app.web.access import AnyRole, Person
from app.web.dependencies import AppServices
from app.workflow import sending
from app.workflow.sending import DeliveryState

router = APIRouter(tags=["PACS"])


@router.get("/api/studies/{study_id}/delivery")
def get_delivery(_: AnyRole, services: AppServices, study_id: str) -> DeliveryState | None:
    """Null if the report is unsigned, or no PACS was configured when it was signed."""
    return sending.delivery_of(services, study_id)


@router.post("/api/studies/{study_id}/delivery", status_code=202)
def send_again(actor: Person, services: AppServices, study_id: str) -> DeliveryState | None:
    sending.send_again(services, actor, study_id)
    return sending.delivery_of(services, study_id)
