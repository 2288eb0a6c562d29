"""The studio's server: files in, work kept, exports out."""

import hashlib
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from fastapi import APIRouter, FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from retint.errors import InputError, UsageError
from retint.guidance.colors import hex_of
from retint.guidance.skin import skin_color
from retint.methods.registry import find_method, method_names
from retint.parallel import Pool
from retint.photo.api import colorize
from retint.project.fields import Reader, record, text, whole
from retint.project.model import MOST_ITEMS, Attachment, Edit, plain, read_items
from retint.studio.exports import Exports, read_order
from retint.studio.intake import Intake
from retint.studio.looking import looking_routes
from retint.studio.store import Store, Work
from retint.studio.subjects import Subjects
from retint.studio.web import Body, guarded_app, limited

LARGEST_UPLOAD = 4_000_000_000
LISTED_WORKS = 48
SAMPLE = Path(__file__).parents[1] / "samples" / "astronaut.jpg"
Launched = tuple[str | None, list[str]]

_count = whole(2**50)
read_save: Reader[dict[str, Any]] = record(
    dict, "items", "writer", "revision", items=read_items, writer=text, revision=_count, base=_count
)


def studio_app(
    home: Path | None = None,
    *,
    files: Sequence[Path] = (),
    complain: Callable[[str], None] = lambda _: None,
) -> FastAPI:
    """`files` are opened in the background, and `complain` hears of those that cannot be."""
    store = Store(home)
    subjects, exports = Subjects(store.files), Exports(store)
    intake, background = Intake(store, subjects), Pool(2)
    closing = Event()

    def launch() -> Launched:
        work, faults = intake.launch(files, closing) if files else (None, [])
        for fault in faults:
            complain(f"error: {fault}")
        return work, faults

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        closing.set()
        exports.close()
        background.shutdown(wait=False, cancel_futures=True)

    # The model loads, and the color tables are built, while the user looks for a picture.
    background.submit(colorize, np.zeros((64, 64), np.uint8))
    background.submit(store.sweep)
    app = guarded_app("index.html", lifespan)
    for routes in (
        _setup_routes(background.submit(launch)),
        _upload_routes(store, intake),
        _work_routes(store),
        _export_routes(store, exports),
        looking_routes(store, subjects, closing),
    ):
        app.include_router(routes, prefix="/api")
    return app


def _setup_routes(launched: Future[Launched]) -> APIRouter:
    routes = APIRouter()

    @routes.get("/setup")
    def setup() -> dict[str, Any]:
        skin = skin_color(np.linspace(84, 24, 8), np.linspace(62, 50, 8), 26)
        return {
            "edit": plain(Edit()),
            "skin": [hex_of(rgb) for rgb in skin.tolist()],
            "largestUpload": LARGEST_UPLOAD,
            "mostItems": MOST_ITEMS,
        }

    @routes.get("/launch")
    def launch() -> dict[str, Any]:
        work, faults = launched.result()
        return {"work": work, "faults": faults}

    @routes.get("/sample")
    def sample() -> FileResponse:
        return FileResponse(SAMPLE)

    @routes.get("/methods")
    def methods() -> list[dict[str, Any]]:
        return list(_methods())

    return routes


def _methods() -> Iterator[dict[str, Any]]:
    for name in method_names():
        with suppress(UsageError):
            about = find_method(name).description
            yield {
                "name": name,
                "summary": about.summary,
                "trained": about.trained,
                "takes": [kind.name.lower() for kind in about.takes | about.needs],
                "needs": [kind.name.lower() for kind in about.needs],
            }


def _upload_routes(store: Store, intake: Intake) -> APIRouter:
    routes = APIRouter()

    async def receive(request: Request, name: str, incoming: Path) -> Attachment:
        name, digest = text(name, "a file's name"), hashlib.sha256()
        with incoming.open("wb") as file:
            async for block in limited(request, LARGEST_UPLOAD):
                digest.update(block)
                file.write(block)
        return Attachment(name, digest.hexdigest())

    @routes.post("/items")
    async def items(request: Request, name: str, shown: bool = False) -> Any:
        with store.incoming() as incoming:
            file = await receive(request, name, incoming)
            return plain(tuple(await run_in_threadpool(intake.items, incoming, file, shown=shown)))

    @routes.post("/references")
    async def reference(request: Request, name: str) -> Any:
        with store.incoming() as incoming:
            file = await receive(request, name, incoming)
            await run_in_threadpool(intake.reference, incoming, file)
            return plain(file)

    return routes


def _work_routes(store: Store) -> APIRouter:
    routes = APIRouter(prefix="/works")

    @routes.get("")
    def recent() -> list[dict[str, Any]]:
        return [
            {"id": name, "changed": at, "count": len(work.items), "cover": plain(work.items[0])}
            for name, at, work in store.recent(LISTED_WORKS)
            if work.items
        ]

    @routes.get("/{name}")
    def load(name: str) -> dict[str, Any]:
        work = store.load(name)
        return {"items": plain(work.items), "revision": work.revision}

    @routes.put("/{name}")
    def save(name: str, body: Body) -> dict[str, str]:
        sent = read_save(body, "the work")
        base = sent.pop("base", 0)
        return {"id": store.save(name, Work(**sent), base)}

    @routes.delete("/{name}")
    def remove(name: str) -> None:
        store.remove(name)

    return routes


def _export_routes(store: Store, exports: Exports) -> APIRouter:
    routes = APIRouter(prefix="/exports")

    @routes.post("")
    def start(body: Body) -> dict[str, str]:
        order = read_order(body, "the export")
        store.check_present(order.items)
        return {"id": exports.start(order)}

    @routes.get("/{name}")
    def status(name: str) -> dict[str, Any]:
        """Answers when the export ends, or after a moment if it has not."""
        export = exports.get(name)
        export.thread.join(0.25)
        return asdict(export.status)

    @routes.delete("/{name}")
    def cancel(name: str) -> None:
        exports.get(name).stop.set()

    @routes.get("/{name}/file")
    def download(name: str) -> FileResponse:
        export = exports.get(name)
        if export.status.state != "done":
            raise InputError("that export is not finished")
        return FileResponse(export.file, filename=export.status.name)

    return routes
