"""Lets in only the browser that was given the page's address."""

import secrets

from fastapi.datastructures import Headers
from fastapi.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
REFUSAL = "Open the address that `dentometry review` printed."


class Guard:
    """Every path starts with the token. A cookie would also go to other ports of this computer."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self.token = secrets.token_urlsafe(24)
        self.ticket: str | None = secrets.token_urlsafe(24)
        """Leads to the page once. Other users can read a browser's command line."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = [(name.encode(), value.encode()) for name, value in HEADERS.items()]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        app = self._turn_away(scope) or self.app
        await app({**scope, "root_path": f"/{self.token}"}, receive, send_guarded)

    def _turn_away(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, key = headers.get("host"), scope["path"].removeprefix("/").partition("/")[0].encode()
        if host in self.hosts and headers.get("origin") in (None, f"http://{host}"):
            if secrets.compare_digest(key, self.token.encode()):
                return None
            if self.ticket and secrets.compare_digest(key, self.ticket.encode()):
                self.ticket = None
                return RedirectResponse(f"/{self.token}/")
        return PlainTextResponse(REFUSAL, 403)
