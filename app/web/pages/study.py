"""One study: reading and editing it, its history, and moving on to the next."""

from fastapi import APIRouter, Request, Response

from app.web.access import Admin, Person
from app.web.dependencies import AppServices
from app.web.pages._forms import see
from app.web.rendering import render
from app.workflow import studies
from app.workflow.finding_cards import finding_cards
from app.workflow.report_diff import compare_revision
from app.workflow.reports import LONGEST_SECTION
from app.workflow.sending import delivery_of
from app.workflow.site_graph import current_labeler
from app.workflow.worklist import Order, next_unsigned

router = APIRouter(prefix="/studies/{study_id}")


@router.get("")
def study_page(request: Request, user: Person, services: AppServices, study_id: str) -> Response:
    study = studies.view_study(services, user, study_id)
    cards = finding_cards(services, study)
    labeler = current_labeler(services)
    return render(
        request,
        "study/page.html",
        study=study,
        study_json=study.model_dump(mode="json"),
        cards={name: card.model_dump() for name, card in cards.items()},
        addenda=[(addendum, labeler.mentions(addendum.text)) for addendum in study.addenda],
        others=studies.other_studies(services, study_id),
        delivery=delivery_of(services, study_id),
        longest_section=LONGEST_SECTION,
    )


@router.get("/history")
def history_page(
    request: Request,
    user: Person,
    services: AppServices,
    study_id: str,
    revision: int | None = None,
) -> Response:
    study = studies.view_study(services, user, study_id)
    revisions = studies.view_revisions(services, user, study_id)
    comparison = compare_revision(revisions, revision or study.revision)
    return render(
        request, "study/history.html", study=study, revisions=revisions, comparison=comparison
    )


@router.get("/next")
def open_next_study(
    _user: Person, services: AppServices, study_id: str, order: Order = "urgency"
) -> Response:
    following = next_unsigned(services, study_id, order)
    return see(f"/studies/{following}" if following else "/")


@router.post("/delete")
def delete_study_and_leave(admin: Admin, services: AppServices, study_id: str) -> Response:
    studies.delete_study(services, admin, study_id)
    return see("/")
