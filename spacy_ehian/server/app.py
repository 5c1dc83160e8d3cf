"""The server's routes and limits."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from spacy.language import Language
from starlette.requests import ClientDisconnect

from ..claim_files.json_files import encode_json
from ..jobs.outputs import Result, as_line, as_page
from ..jobs.verifying import verify_rows
from ..pipeline.component import find_verifier
from ..report.page import SANDBOX
from ..schema.rows import Row
from .access import Access
from .batching import Batcher
from .records import MAX_CLAIMS, REQUEST, RESPONSE, read_request

MAX_BODY_BYTES = 25_000_000
# What may wait to be verified, over all requests.
MAX_WAITING_CLAIMS, MAX_WAITING_BYTES = 2 * MAX_CLAIMS, 4 * MAX_BODY_BYTES
_UPLOAD_SECONDS = 60
_HEADERS = {
    # The report, which the page shows in a frame, has a stricter policy of its own.
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; "
    "connect-src 'self'; style-src 'unsafe-inline'; "
    "img-src data:; frame-src blob:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    401: {"description": "The token is missing or wrong."},
    413: {"description": f"The body has over {MAX_BODY_BYTES:,} bytes."},
    415: {"description": "The body is not declared as application/json."},
    422: {"description": "A record is malformed. `detail` gives the cause."},
    503: {"description": "The queue is full. `Retry-After` says when to try again."},
}

Verified = list[tuple[Row, Result]]


class _Service:
    def __init__(self, nlp: Language, searches: bool) -> None:
        self._batcher, self._searches = Batcher(partial(verify_rows, nlp)), searches
        self._n_bytes = 0

    async def verify(self, request: Request) -> tuple[Verified, bool]:
        """Give a request's claims with their results, and whether they came as a list."""
        # A page of another site cannot send this type without the server's consent.
        if (
            request.headers.get("content-type", "").partition(";")[0].strip().lower()
            != "application/json"
        ):
            raise HTTPException(415, "Send JSON, with Content-Type: application/json.")
        async with self._body(request) as body:
            try:
                rows, is_list = read_request(body, searches=self._searches)
            except ValueError as error:
                raise HTTPException(422, str(error)) from None
            self._check_room(len(self._batcher) + len(rows) <= MAX_WAITING_CLAIMS)
            results = await self._batcher.verify(rows)
        if error_text := next((result["error"] for result in results if result["error"]), None):
            raise HTTPException(422, error_text)
        return list(zip(rows, results, strict=True)), is_list

    @asynccontextmanager
    async def _body(self, request: Request) -> AsyncIterator[bytes]:
        """Read a body, and count it as waiting for as long as it is in use."""
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            try:
                async with asyncio.timeout(_UPLOAD_SECONDS):
                    async for chunk in request.stream():
                        body += chunk
                        self._n_bytes += len(chunk)
                        self._check_size(len(body))
                        self._check_room(self._n_bytes <= MAX_WAITING_BYTES)
            except TimeoutError, ClientDisconnect:
                raise HTTPException(408, "The body did not arrive whole.") from None
            yield bytes(body)
        finally:
            self._n_bytes -= len(body)

    @staticmethod
    def _check_size(n_bytes: int) -> None:
        if n_bytes > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is past the limit of {MAX_BODY_BYTES:,} bytes.")

    @staticmethod
    def _check_room(has_room: bool) -> None:
        if not has_room:
            raise HTTPException(503, "The queue is full.", {"Retry-After": "5"})


def make_app(nlp: Language, access: Access, *, searches: bool = False) -> FastAPI:
    """searches: Whether the pipeline finds articles for a claim that has none."""
    service, page = (
        _Service(nlp, searches),
        Path(__file__).with_name("index.html").read_text("utf8").replace("{sandbox}", SANDBOX),
    )

    async def check_host(
        request: Request, call: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if not access.allows_host(request.headers.get("host", "")):
            return JSONResponse({"detail": "The Host header names another machine."}, 400)
        return await call(request)

    async def check_token(request: Request) -> None:
        if not access.allows_client(request.headers.get("authorization", "")):
            raise HTTPException(401, "Send the server's token.", {"WWW-Authenticate": "Bearer"})

    # FastAPI's own pages of docs would load scripts from another site.
    app = FastAPI(
        title="spacy-ehian", version=version("spacy-ehian"), docs_url=None, redoc_url=None
    )
    app.middleware("http")(check_host)
    post = partial(
        app.post, dependencies=[Depends(check_token)], openapi_extra={"requestBody": REQUEST}
    )

    @post("/verify", responses={200: RESPONSE, **_RESPONSES})
    async def verify(request: Request) -> Response:
        """Verify one claim record or a list, and give each back with its results."""
        verified, is_list = await service.verify(request)
        lines = [as_line(*pair) for pair in verified]
        body = encode_json(lines if is_list else lines[0])
        return Response(body, media_type="application/json", headers=_HEADERS)

    @post("/report", response_class=HTMLResponse, responses=_RESPONSES)
    async def report(request: Request) -> Response:
        """Verify the same records, and give the report."""
        verified, _ = await service.verify(request)
        html = await asyncio.to_thread(
            as_page, verified, find_verifier(nlp).credibility, "Pasted text"
        )
        return HTMLResponse(html.encode(errors="replace"), headers=_HEADERS)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer once the model has loaded."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return HTMLResponse(page, headers=_HEADERS)

    return app


def listen(host: str, port: int) -> socket.socket:
    """Take the port before the model loads, so that one in use is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family)


def run_app(app: FastAPI, listener: socket.socket) -> None:
    """On a signal to stop, uvicorn first finishes the requests that it has accepted."""
    # An access log would hold whatever a client put in an address.
    config = uvicorn.Config(app, access_log=False, log_level="warning", proxy_headers=False)
    uvicorn.Server(config).run([listener])
