"""The OpenAPI document and its page. Swagger UI comes from an installed package, not a CDN."""

from importlib.resources import files
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, HTMLResponse

from app.web.access import Open
from app.web.rendering import render

router = APIRouter(include_in_schema=False)


@router.get("/openapi.json")
def openapi_document(_: Open, request: Request) -> dict[str, Any]:
    document: dict[str, Any] = request.app.openapi()
    return document


@router.get("/docs")
def docs_page(_: Open, request: Request) -> HTMLResponse:
    return render(request, "api_docs.html")


@router.get("/docs/{name}")
def swagger_file(_: Open, name: Literal["swagger-ui-bundle.js", "swagger-ui.css"]) -> FileResponse:
    return FileResponse(str(files("fastapi_swagger.resources") / name))
