"""Who may talk to the server, and what a browser may do with its answers."""

import base64
import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verimodal.core.errors import InputError

SHORTEST_TOKEN = 16

_ANSWER_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    # Posts must not linger in the browser's cache on disk.
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_safe_binding(host: str, token: str | None) -> None:
    """Refuse an address that other machines can reach, unless a token protects it."""
    remedy = (
        "Set VERIMODAL_TOKEN to a long secret, such as the output of: "
        "python -c 'import secrets; print(secrets.token_urlsafe())'"
    )
    if token is None and not is_loopback(host):
        raise InputError(
            f"--host '{host}' would open the queue and the archive to other machines. {remedy}"
        )
    if token is not None and len(token) < SHORTEST_TOKEN:
        raise InputError(f"The token has fewer than {SHORTEST_TOKEN} characters. {remedy}")


@dataclass
class AccessGuard:
    """Checks Host, Origin and the token before a request's body is read."""

    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ANSWER_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        # Without a token, a web site whose name resolves to loopback could read the queue.
        if self.token is None and not is_loopback(_host_name(host)):
            return _refuse(
                403, "This server answers only at localhost. To change that, set a token."
            )
        if _sent_by_another_site(path, host, headers):
            return _refuse(403, "Requests from other web sites are refused.")
        if self.token is None or path == "/healthz":
            return None
        if secrets.compare_digest(_offered_token(headers), self.token.encode()):
            return None
        refusal = _refuse(
            401, "Send the token as 'Authorization: Bearer TOKEN', or as the password in a browser."
        )
        refusal.headers["WWW-Authenticate"] = 'Basic realm="verimodal", charset="UTF-8"'
        return refusal


def _refuse(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _sent_by_another_site(path: str, host: str, headers: Headers) -> bool:
    if "origin" in headers and headers["origin"] not in (f"http://{host}", f"https://{host}"):
        return True
    # Another site may link to the desk's page, but may embed or fetch nothing.
    return path != "/" and headers.get("sec-fetch-site") in ("cross-site", "same-site")


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.encode("latin-1")
    try:
        return base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
