"""The page on which to paste a report and see it labelled."""

from fastapi import APIRouter, Request, Response

from app.web.access import Person
from app.web.rendering import render

router = APIRouter()


@router.get("/label")
def label_page(request: Request, _person: Person) -> Response:
    return render(request, "language/label.html")
