"""What a route takes from the running application."""

from typing import Annotated

from fastapi import Depends, Request

from app.workflow.services import Services


async def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


AppServices = Annotated[Services, Depends(services_of)]


def client_address(request: Request) -> str | None:
    return request.client.host if request.client else None
