from fastapi import APIRouter

from app.web.access import Open

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def health(_: Open) -> dict[str, str]:
    """The port opens only once the database is migrated and the models are loaded."""
    return {"status": "ok"}
