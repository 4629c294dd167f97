"""The page on which to browse and search the knowledge graph."""

from fastapi import APIRouter, Request, Response

from app.web.access import Person
from app.web.dependencies import AppServices
from app.web.rendering import render
from app.workflow.graph_overview import overview
from app.workflow.operating_point import current_operating_point
from app.workflow.site_graph import current_labeler

router = APIRouter()


@router.get("/graph")
def graph_page(request: Request, _person: Person, services: AppServices) -> Response:
    graph, manifest = current_labeler(services).graph, services.pipeline.manifest
    point = manifest.operating_point(current_operating_point(services))
    return render(
        request,
        "language/graph.html",
        graph=graph,
        categories=overview(graph, manifest, point),
        model_version=manifest.version,
        point=point.name,
    )
