"""The operator's routes: metrics, and the admin page if it has a secret."""

from collections.abc import Callable

from starlette.routing import BaseRoute

from playhall.hall.hall import Hall
from playhall.server.routes import admin, metrics
from playhall.server.routes.meters import Meters
from playhall.server.routes.secret import Secret


def routes(
    hall: Hall, links: Callable[[], int], admin_secret: str | None, metrics_secret: str | None
) -> list[BaseRoute]:
    """Raises ValueError for a weak secret."""
    meters = Meters(hall)
    scraper = Secret(metrics_secret, "metrics") if metrics_secret else None
    found = metrics.routes(hall, meters, links, scraper)
    if admin_secret:
        found += admin.routes(hall, meters, Secret(admin_secret, "admin"))
    return found
