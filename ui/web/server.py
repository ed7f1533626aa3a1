"""The server's routes. Each is behind the gate, and none takes a path from the device."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from aiohttp import hdrs, web
from PIL import Image

from ...models.errors import LeafturnError, describe
from ..controller.commands import PageFailed
from ..controller.controller import Controller
from ..controller.remote import without_paths
from ..controller.sharing import PAIRING_PATH
from ..controller.snapshot import Picture
from ..screens.pictures import page_picture, small_picture
from ..screens.theme import icon_drawing
from . import assets, messages
from .gate import COOKIE, DEVICE, Gate, set_cookie
from .limits import Allowances
from .link import Link
from .network import listening_socket
from .pencil import export_response, figures_of
from .screens import Ask, RemoteScreens
from .uploads import TooLargeError, Uploads

PAGE = Path(__file__).with_name("page")
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}  # Windows guesses these wrongly
KEPT = {hdrs.CACHE_CONTROL: "private, max-age=86400"}
MOST_SCREENS = 6  # on one device
LARGEST_PICTURE = 2400  # pixels, on either side of one that is not a page
CHECK_SECONDS = 2.0  # between looks at whether another leafturn has removed a device
STALLED_SECONDS = 30.0  # after which an upload is given up
CLOSING_SECONDS = 0.2

if not os.environ.get("LEAFTURN_DEBUG"):  # a stranger's bad request is no news for the terminal
    logging.getLogger("aiohttp").addHandler(logging.NullHandler())


class Server:
    """It lives on a thread of its own, and touches the controller only through `ask`."""

    def __init__(self, controller: Controller, screens: RemoteScreens, ask: Ask) -> None:
        self._controller = controller
        self._sharing = controller.sharing
        self._screens = screens
        self._ask = ask
        self._links: set[Link] = set()
        self._uploads = Uploads(self._sharing.uploads)
        self._files = {
            path.relative_to(PAGE).as_posix(): path for path in PAGE.rglob("*") if path.suffix in MEDIA_TYPES
        }
        self._pages = ThreadPoolExecutor(1)  # apart, so that no cover keeps a page waiting
        self._covers = ThreadPoolExecutor(1)
        self._inks = ThreadPoolExecutor(1)
        self._exports = ThreadPoolExecutor(1)

    def run(self, address: str | None, port: int | None, report: Callable[[str], object], stop: Future[None]) -> None:
        """`report` is told the address as soon as it listens there."""
        with self._pages, self._covers, self._inks, self._exports:
            asyncio.run(self._run(address, port, report, stop))

    def application(self, host: str) -> web.Application:
        self._gate = Gate(host, self._sharing, self._ask)
        application = web.Application(middlewares=[self._gate.check])
        application.on_response_prepare.append(self._gate.add_headers)
        application.add_routes(
            [
                web.get(PAIRING_PATH, self._gate.pair, allow_head=False),
                web.get("/", self._index),
                web.get("/page/{name:.+}", self._file),
                web.get("/theme.css", self._theme),
                web.get("/icons/{name}", self._icon),
                web.get("/fonts/{name}", self._font),
                web.get("/awake.mp4", self._clip),
                web.get("/socket", self._socket),
                web.get("/leafing/{link}", self._leafing),
                web.get("/pages/{edition}/{token}", self._page),
                web.get("/pictures/{token}", self._picture),
                web.get("/ink/{token}", self._ink),
                web.get("/export.pdf", self._export, allow_head=False),
                web.post("/scores", self._upload),
            ]
        )
        return application

    async def _run(self, address: str | None, port: int | None, report: Callable[[str], object], stop: Future) -> None:
        with listening_socket(address, port) as socket:
            address, port = socket.getsockname()
            runner = web.AppRunner(
                self.application(f"{address}:{port}".removesuffix(":80")),
                access_log=None,
                handler_cancellation=True,
                auto_decompress=False,
                shutdown_timeout=CLOSING_SECONDS,
            )
            await runner.setup()
            try:
                await web.SockSite(runner, socket).start()
                report(self._gate.origin)
                await asyncio.wrap_future(stop)
            finally:
                for link in self._links:
                    link.end()
                await runner.cleanup()

    # The page

    async def _index(self, request: web.Request) -> web.Response:
        response = web.Response(body=self._files["index.html"].read_bytes(), content_type="text/html")
        set_cookie(response, request.cookies[COOKIE])  # so that it lasts for as long as it is used
        return response

    async def _file(self, request: web.Request) -> web.StreamResponse:
        path = self._files.get(request.match_info["name"])
        if path is None:
            raise web.HTTPNotFound
        headers = {hdrs.CONTENT_TYPE: f"{MEDIA_TYPES[path.suffix]}; charset=utf-8", hdrs.CACHE_CONTROL: "no-cache"}
        return web.FileResponse(path, headers=headers)

    async def _theme(self, request: web.Request) -> web.Response:
        return web.Response(text=assets.style_sheet(), content_type="text/css")

    async def _icon(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if not re.fullmatch(r"[a-z0-9-]{1,40}", name):
            raise web.HTTPNotFound
        return web.Response(
            text=await asyncio.to_thread(icon_drawing, name), content_type="image/svg+xml", headers=KEPT
        )

    async def _font(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if name not in assets.FONTS:
            raise web.HTTPNotFound
        return web.Response(body=await asyncio.to_thread(assets.font, name), content_type="font/ttf", headers=KEPT)

    async def _clip(self, request: web.Request) -> web.StreamResponse:
        path = await asyncio.to_thread(assets.silent_clip)
        return web.FileResponse(path, headers={**KEPT, hdrs.CONTENT_TYPE: "video/mp4"})

    # The screen

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        device = request[DEVICE]
        allowances = self._allowances(request)
        if len(self._links_of(request)) >= MOST_SCREENS or not allowances.sockets.grant():
            raise web.HTTPTooManyRequests
        socket = web.WebSocketResponse(
            timeout=CLOSING_SECONDS, max_msg_size=messages.MOST_BYTES, compress=False, autoping=False
        )
        await socket.prepare(request)
        link = Link(socket, device, allowances, self._screens, self._ask)
        self._links.add(link)
        watch = asyncio.create_task(self._end_if_unpaired(request, link))
        try:
            await link.run(self._links_of(request))
        finally:
            watch.cancel()
            self._links.remove(link)
        await socket.close(drain=False)
        return socket

    async def _end_if_unpaired(self, request: web.Request, link: Link) -> None:
        with suppress(LeafturnError):
            await asyncio.to_thread(self._sharing.devices.note_use, link.device.id)
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            with suppress(LeafturnError):  # a locked database takes no music off the stand
                if await self._gate.device_of(request) is None:
                    link.end()

    async def _leafing(self, request: web.Request) -> web.Response:
        link = next((link for link in self._links_of(request) if link.name == request.match_info["link"]), None)
        if link is None:
            raise web.HTTPNotFound
        return web.json_response(await asyncio.wrap_future(self._pages.submit(link.leafing)))

    async def _page(self, request: web.Request) -> web.Response:
        for link in self._links_of(request):
            frame = link.frame
            size = link.page_size(request.match_info["token"])
            if size and frame and frame.document and frame.edition == request.match_info["edition"]:
                render = partial(page_picture, frame.document, size, night="night" in request.query)
                image, failure = await asyncio.wrap_future(self._pages.submit(render))
                if failure:
                    await link.act(PageFailed(failure))
                return await _picture_response(image, self._pages)
        raise web.HTTPNotFound

    async def _picture(self, request: web.Request) -> web.Response:
        offered = (link.wire.offered(request.match_info["token"], Picture) for link in self._links_of(request))
        picture = next(filter(None, offered), None)
        if picture is None:
            raise web.HTTPNotFound
        room = (_side(request, "width"), _side(request, "height"))
        render = await asyncio.wrap_future(self._ask(partial(self._controller.picture, picture)))
        make = partial(small_picture, render, room, night="night" in request.query)
        image = await asyncio.wrap_future(self._covers.submit(make))
        if image is None:
            raise web.HTTPNotFound
        response = await _picture_response(image, self._covers)
        response.headers.update(KEPT)
        return response

    async def _ink(self, request: web.Request) -> web.Response:
        ink = next(filter(None, (link.ink(request.match_info["token"]) for link in self._links_of(request))), None)
        if ink is None:
            raise web.HTTPNotFound
        return web.json_response(text=await asyncio.wrap_future(self._inks.submit(figures_of, ink)))

    async def _export(self, request: web.Request) -> web.Response:
        if not self._allowances(request).exports.grant():
            raise web.HTTPTooManyRequests(text="That is too many exports at once. Wait a minute.")
        return await export_response(await asyncio.wrap_future(self._ask(self._controller.export)), self._exports)

    async def _upload(self, request: web.Request) -> web.Response:
        """The body is the file. What goes wrong is answered in words for the user."""
        if request.content_length is None:
            raise web.HTTPLengthRequired
        if not self._allowances(request).uploads.grant():
            raise web.HTTPTooManyRequests(text="That is too many files at once. Wait a minute.")
        try:
            path = await self._uploads.receive(request.query.get("name", ""), request.content_length, _chunks(request))
            await asyncio.wrap_future(self._ask(partial(self._sharing.receive, path)))
        except (LeafturnError, OSError) as error:
            refusal = web.HTTPRequestEntityTooLarge if isinstance(error, TooLargeError) else web.HTTPBadRequest
            return web.Response(status=refusal.status_code, text=without_paths(describe(error)))
        return web.Response(status=web.HTTPCreated.status_code)

    def _links_of(self, request: web.Request) -> list[Link]:
        return [link for link in self._links if link.device.id == request[DEVICE].id]

    def _allowances(self, request: web.Request) -> Allowances:
        return self._gate.allowances[request[DEVICE].id]


async def _picture_response(image: Image.Image, worker: ThreadPoolExecutor) -> web.Response:
    body, media_type = await asyncio.wrap_future(worker.submit(assets.compressed, image))
    return web.Response(body=body, content_type=media_type)


def _side(request: web.Request, name: str) -> int:
    text = request.query.get(name, "")
    if not re.fullmatch(r"[1-9][0-9]{0,4}", text):
        raise web.HTTPBadRequest
    return min(int(text), LARGEST_PICTURE)


async def _chunks(request: web.Request) -> AsyncIterator[bytes]:
    try:
        while chunk := await asyncio.wait_for(request.content.readany(), STALLED_SECONDS):
            yield chunk
    except TimeoutError:
        raise LeafturnError("The file stopped arriving. Send it again.") from None
