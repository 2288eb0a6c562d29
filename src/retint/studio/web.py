"""What the studio and the trial share: guards on every request, errors, and the page's files."""

import json
import mimetypes
from asyncio import CancelledError
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException as AnyHTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from retint.errors import AlreadyColorError, InputError, RetintError, describe
from retint.methods.device import device_name, on_device

STATIC = Path(__file__).parent / "static"
LARGEST_JSON = 32_000_000
OWN_NAMES = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; object-src 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

# Windows may map this to plain text, which browsers refuse as a module.
mimetypes.add_type("text/javascript", ".js")


class Guard:
    """Refuses requests that another site's page made, directly or by rebinding its own name."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        allowed = scope["type"] == "lifespan" or _is_own(Headers(scope=scope), scope["path"])
        refusal = JSONResponse({"error": "only the studio's own page may ask this"}, 403)
        # Ctrl+C cancels slow requests, which is nothing to print a traceback about.
        with suppress(CancelledError):
            await (self.app if allowed else refusal)(scope, receive, send_with_headers)


def _is_own(headers: Headers, path: str) -> bool:
    host = headers.get("host", "")
    name, _, port = host.partition(":")
    # A link on any site may open the page. Pictures and scripts send no Origin, but do send this.
    from_here = path == "/" or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    return (
        name in OWN_NAMES
        and (port or "80").isdecimal()
        and headers.get("origin", f"http://{host}") == f"http://{host}"
        and from_here
    )


def _on_this_device(app: ASGIApp, device: str) -> ASGIApp:
    """A server need not hand its own context, which holds the device, to its requests."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        with on_device(device):
            await app(scope, receive, send)

    return answer


def guarded_app(
    page: str, lifespan: Callable[[FastAPI], AbstractAsyncContextManager[None]] | None = None
) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from other hosts.
    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.add_middleware(_on_this_device, device_name())
    app.add_middleware(Guard)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/")(lambda: FileResponse(STATIC / page))
    for kind in (RetintError, OSError, MemoryError, AnyHTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    return app


def in_words(error: RetintError | OSError | MemoryError) -> str:
    """The cause, for someone who has no command line to add an option to."""
    return "it already has color" if isinstance(error, AlreadyColorError) else describe(error)


async def _explain(_: Request, error: Any) -> JSONResponse:
    if isinstance(error, AnyHTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    has_color = isinstance(error, AlreadyColorError)
    return JSONResponse({"error": in_words(error), "hasColor": has_color}, 422)


async def limited(request: Request, most: int) -> AsyncIterator[bytes]:
    """The body in blocks. It is refused as soon as it is known to be too long."""
    too_long = HTTPException(413, f"it is over the limit of {most / 1e6:,.0f} MB")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_long
    async for block in request.stream():
        if (most := most - len(block)) < 0:
            raise too_long
        yield block


async def _json_body(request: Request) -> Any:
    try:
        return json.loads(b"".join([block async for block in limited(request, LARGEST_JSON)]))
    except (ValueError, RecursionError) as error:
        raise InputError("the request is not JSON") from error


Body = Annotated[Any, Depends(_json_body)]
