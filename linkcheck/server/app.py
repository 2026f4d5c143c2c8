"""The FastAPI application: the API routes, the dashboard's files, the health check and the metrics."""

from importlib.resources import files

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, LinkCheckError, RunError, UsageError
from linkcheck.core.model.results import Spell
from linkcheck.core.model.schedules import ClientKey
from linkcheck.core.text import printable
from linkcheck.core.version import VERSION
from linkcheck.monitoring.schedules.settings import usual_options
from linkcheck.reports import html_page
from linkcheck.reports.json_lines import encode
from linkcheck.server import clients, job_routes, key_routes, models, schedule_routes
from linkcheck.server.findings import routes as finding_routes
from linkcheck.server.guard import Access, Guard
from linkcheck.server.metrics import FleetCollector
from linkcheck.service.local_backend import LocalBackend
from linkcheck.service.local_workers import LocalWorkers
from linkcheck.store import client_keys

_STATUSES: dict[type, int] = {JobNotFoundError: 404, JobExistsError: 409, RunError: 503}
_PROBLEMS = {
    400: "The body can't be read",
    401: "The API key is missing or wrong",
    403: "The Host or Origin is refused, or the key may not do this",
    404: "No job or schedule has that name",
    409: "The name belongs to other input, or a run is still going",
    413: "The request is too large",
    422: "A field is wrong; `detail` names it",
    503: "Redis is away or full",
}
_SCRIPTS = (
    *("api.js", "forms.js", "inputs.js", "accepting.js", "timing.js", "settings.js", "sharing.js"),
    *("sites.js", "site.js", "jobs.js", "browsing.js", "job.js", "router.js"),
)


def create(backend: LocalBackend, access: Access, workers: LocalWorkers | None = None) -> FastAPI:
    """`workers` are the server's own local workers, if it has any. The health check watches them."""
    # FastAPI's documentation pages are off, since they load scripts from a CDN.
    app = FastAPI(title="linkcheck", version=VERSION, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.backend, app.state.access = backend, access

    def find_client(secret: str) -> ClientKey | None:
        with backend.opened() as store:
            return client_keys.find(store, secret)

    app.add_middleware(Guard, access=access, find_client=find_client)
    app.add_exception_handler(LinkCheckError, _linkcheck_error)
    app.add_exception_handler(RequestValidationError, _invalid_request)
    api = APIRouter(
        prefix="/api/v1",
        # The first only declares the key in the OpenAPI document. `Guard` checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(clients.authorise)] if access.key else [],
        responses={status: {"model": models.Problem, "description": text} for status, text in _PROBLEMS.items()},
    )

    @api.get("/fleet", tags=["fleet"])
    def fleet() -> models.Fleet:
        """Returns the live workers, and the health of each proxy."""
        return models.Fleet(nodes=backend.nodes(), proxies=backend.proxies())

    @api.get("/access", tags=["keys"])
    def rights(client: clients.Client) -> models.Rights:
        """Returns what the request's key may do."""
        return models.Rights(may_change=client is None, may_accept=client is None or client.may_accept)

    @api.get("/history", tags=["history"])
    def history(client: clients.Client, url: str, schedule: str | None = None) -> list[Spell]:
        """Returns what a link's checks have found, oldest first: those of all jobs, or of one `schedule`."""
        if client and not schedule and len(client.schedules) > 1:
            raise UsageError("schedule: this key opens several, so name one")
        return backend.history(
            url, client.schedules[0] if client and not schedule else schedule, usual_options(backend.options)
        )

    for routes in (job_routes, finding_routes, schedule_routes, key_routes):
        api.include_router(routes.router)
    app.include_router(api)
    _add_monitoring(app, backend, workers)
    _add_dashboard(app)
    return app


def _linkcheck_error(_: Request, error: Exception) -> Response:
    return JSONResponse({"detail": printable(str(error))[:2000]}, _STATUSES.get(type(error), 422))


def _invalid_request(_: Request, error: Exception) -> Response:
    """Names the invalid fields. Unlike FastAPI's default, it does not echo their values, which may be secrets."""
    assert isinstance(error, RequestValidationError)
    faults = []
    for each in error.errors()[:5]:
        place = each["loc"][:1] if each["type"] == "json_invalid" else each["loc"][1:] or each["loc"]
        faults.append(f"{'.'.join(map(str, place))}: {each['msg'].removeprefix('Value error, ')}")
    return JSONResponse({"detail": printable("; ".join(faults))[:2000]}, 422)


def _add_monitoring(app: FastAPI, backend: LocalBackend, workers: LocalWorkers | None) -> None:
    registry = CollectorRegistry()
    registry.register(FleetCollector(backend))

    @app.get("/healthz", tags=["monitoring"], responses={503: {"model": models.Problem}})
    def health() -> dict[str, str]:
        """Returns 200 if Redis answers and the server's own workers are running, or else 503. Needs no API key."""
        if workers and not workers.is_working:
            raise RunError("the server's workers have stopped; its log says why")
        try:
            backend.nodes()
        except RunError:
            raise RunError("Redis does not answer") from None
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


def _add_dashboard(app: FastAPI) -> None:
    def static(name: str) -> str:
        return (files("linkcheck.server") / "static" / name).read_text(encoding="utf-8")

    shared = [*map(html_page.asset, html_page.SHARED_SCRIPTS), f"const MEANINGS = {encode(html_page.MEANINGS)};"]
    script = "\n".join([*shared, *map(static, _SCRIPTS)])
    style = html_page.asset("style.css") + static("dashboard.css")
    page = static("index.html")
    app.get("/", include_in_schema=False)(lambda: HTMLResponse(page))
    app.get("/dashboard.js", include_in_schema=False)(lambda: Response(script, media_type="text/javascript"))
    app.get("/dashboard.css", include_in_schema=False)(lambda: Response(style, media_type="text/css"))
