"""What every request must pass: our own Host and Origin, and a paired device's cookie."""

import asyncio
import base64
import hashlib
import re
from collections import defaultdict
from functools import partial
from pathlib import Path

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from ...models.errors import LeafturnError
from ..controller.sharing import PAIRING_PATH, Sharing
from ..library.devices import PAIRED_SECONDS, Device
from .limits import Allowance, Allowances
from .screens import Ask

COOKIE = "leafturn"
DEVICE = web.RequestKey("device", Device)
UNPAIRED = Path(__file__).with_name("unpaired.html")
SPENT = "That code is wrong, or has been used, or is too old."
LONGEST_AGENT = 300  # letters of a User-Agent that are searched
NAMES = {  # by what a browser says of itself. An iPad's says that it is a Mac
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Macintosh": "iPad or Mac",
    "Android.*Mobile": "Android phone",
    "Android": "Android tablet",
    "CrOS": "Chromebook",
    "Windows": "Windows device",
    "Linux": "Linux or Android device",
}


class Gate:
    """`host` is the server's address and port."""

    def __init__(self, host: str, sharing: Sharing, ask: Ask) -> None:
        self.origin = f"http://{host}"
        self.allowances: defaultdict[int, Allowances] = defaultdict(Allowances)  # by device
        self._host = host
        self._sharing = sharing
        self._ask = ask
        self._guesses = Allowance(rate=1, burst=20)
        self._unpaired = UNPAIRED.read_text("utf-8")
        self._headers = _headers(host, self._unpaired)

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        acts = request.method not in (hdrs.METH_GET, hdrs.METH_HEAD) or hdrs.UPGRADE in request.headers
        origin = request.headers.get(hdrs.ORIGIN, None if acts else self.origin)  # a mere look comes with none
        if request.headers.get(hdrs.HOST) != self._host or origin != self.origin:
            raise web.HTTPForbidden
        try:
            if request.path == PAIRING_PATH:
                return await handler(request)
            device = await self.device_of(request)
        except LeafturnError as error:  # the database is locked, or the disk is full
            raise web.HTTPServiceUnavailable from error
        if device is None:
            return self._refusal()
        if not self.allowances[device.id].requests.grant():
            raise web.HTTPTooManyRequests
        request[DEVICE] = device
        return await handler(request)

    async def device_of(self, request: web.Request) -> Device | None:
        secret = request.cookies.get(COOKIE)
        return await asyncio.to_thread(self._sharing.devices.holding, secret) if secret else None

    async def pair(self, request: web.Request) -> web.Response:
        """A code becomes a cookie. One that is paired already needs no second pairing."""
        response = web.Response(status=web.HTTPSeeOther.status_code, headers={hdrs.LOCATION: "/"})
        if await self.device_of(request):
            return response
        if not self._guesses.grant():
            raise web.HTTPTooManyRequests(text="Too many codes were tried. Wait a minute.")
        agent = request.headers.get(hdrs.USER_AGENT, "")[:LONGEST_AGENT]
        name = next((name for pattern, name in NAMES.items() if re.search(pattern, agent)), "A device")
        secret = await asyncio.wrap_future(self._ask(partial(self._sharing.pair, request.query.get("code", ""), name)))
        if secret is None:
            return self._refusal(SPENT)
        set_cookie(response, secret)
        return response

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(self._headers)
        response.headers.setdefault(hdrs.CACHE_CONTROL, "no-store")

    def _refusal(self, why: str = "") -> web.Response:
        text = self._unpaired.replace("<!-- why -->", why)
        return web.Response(status=web.HTTPUnauthorized.status_code, text=text, content_type="text/html")


def set_cookie(response: web.StreamResponse, secret: str) -> None:
    """Lax, because some browsers keep a Strict one back from a link that the camera has opened."""
    response.set_cookie(COOKIE, secret, max_age=PAIRED_SECONDS, httponly=True, samesite="Lax")


def _headers(host: str, unpaired: str) -> dict[str, str]:
    """The page for the unpaired can fetch nothing, so its style is in it, and is allowed by its hash."""
    style = unpaired.partition("<style>")[2].partition("</style>")[0]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        "default-src 'none'",
        *(f"{kind} 'self'" for kind in ("script-src", "img-src", "font-src", "media-src", "form-action")),
        f"style-src 'self' 'sha256-{digest}'",
        f"connect-src 'self' ws://{host}",
        "base-uri 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",  # so that no text can become markup
    )
    return {
        "Content-Security-Policy": "; ".join(policy),
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Server": "leafturn",
    }
