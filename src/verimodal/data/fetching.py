"""Fetching one URL from a stranger's table, within limits and never from a private address."""

import http.client
import ipaddress
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from functools import cache
from urllib.parse import SplitResult, quote, urljoin, urlsplit

from verimodal.core import limits

ATTEMPTS = 3
_FIRST_PAUSE_SECONDS = 1.0
_MOST_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 429, 500, 502, 503, 504)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_HEADERS = {"User-Agent": "verimodal", "Accept": "image/*"}


class FetchError(Exception):
    def __init__(self, cause: str, *, passing: bool = False) -> None:
        super().__init__(cause)
        self.passing = passing
        """Whether another attempt may succeed."""


def fetch(url: str, *, allow_private: bool) -> bytes:
    for attempt in range(ATTEMPTS - 1):
        try:
            return _follow(url, allow_private)
        except FetchError as error:
            if not error.passing:
                raise
            time.sleep(_FIRST_PAUSE_SECONDS * 2**attempt)
    return _follow(url, allow_private)


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else None
        if inner := parsed.ipv4_mapped or parsed.sixtofour or translated:
            return is_public(str(inner))
        if parsed.is_reserved or parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast


def _follow(url: str, allow_private: bool) -> bytes:
    deadline = time.monotonic() + limits.MAX_DOWNLOAD_SECONDS
    try:
        for _ in range(_MOST_REDIRECTS + 1):
            answer = _get(urlsplit(url), allow_private, deadline)
            if isinstance(answer, bytes):
                return answer
            url = urljoin(url, answer)
    except ssl.SSLCertVerificationError as error:
        raise FetchError(f"its certificate is not trusted: {error.verify_message}") from None
    except (ValueError, http.client.InvalidURL):
        raise FetchError("it is not a valid URL") from None
    except socket.gaierror as error:
        passing = error.errno == socket.EAI_AGAIN
        raise FetchError("its host was not found", passing=passing) from None
    except (OSError, http.client.HTTPException) as error:
        late = f"it took over {limits.MAX_DOWNLOAD_SECONDS:g} s"
        broken = f"the connection failed ({type(error).__name__})"
        raise FetchError(late if time.monotonic() >= deadline else broken, passing=True) from None
    raise FetchError(f"it redirects more than {_MOST_REDIRECTS} times")


def _get(url: SplitResult, allow_private: bool, deadline: float) -> bytes | str:
    """The content, or where it has moved."""
    if url.scheme not in ("http", "https") or not url.hostname:
        raise FetchError("only http and https are fetched")
    secure = url.scheme == "https"
    connection = (
        http.client.HTTPSConnection(url.hostname, url.port or 443, context=_tls())
        if secure
        else http.client.HTTPConnection(url.hostname, url.port or 80)
    )
    plain = _connect(url.hostname, connection.port, allow_private, deadline)
    with closing(connection), plain, plain.dup() as handle:
        # A socket's own timeout starts again with every byte, so a trickle would never end.
        timer = threading.Timer(deadline - time.monotonic(), _hang_up, [handle])
        timer.daemon = True
        timer.start()
        try:
            connection.sock = (
                _tls().wrap_socket(plain, server_hostname=url.hostname) if secure else plain
            )
            target = (url.path or "/") + (f"?{url.query}" if url.query else "")
            connection.request("GET", quote(target, "/%?&=:;,+@!$'()*[]"), headers=_HEADERS)
            with connection.getresponse() as response:
                answer = _read(response)
        finally:
            timer.cancel()
    if time.monotonic() >= deadline:
        raise TimeoutError
    return answer


def _connect(host: str, port: int, allow_private: bool, deadline: float) -> socket.socket:
    """Connect to the very addresses that were checked: a name could resolve anew to others."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    *earlier, last = addresses = [str(entry[4][0]) for entry in found]
    if not allow_private and not all(map(is_public, addresses)):
        raise FetchError(f"{host} is a private address, which needs --allow-private-addresses")

    def connect(address: str, share: float) -> socket.socket:
        left = max(deadline - time.monotonic(), 0.001)
        opened = socket.create_connection((address, port), left * share)
        opened.settimeout(left)
        return opened

    for address in earlier:
        with suppress(OSError):
            return connect(address, 0.25)
    return connect(last, 1)


def _read(response: http.client.HTTPResponse) -> bytes | str:
    if response.status in _REDIRECTS and (location := response.getheader("Location")):
        return location
    if response.status != 200:
        passing = response.status in _PASSING
        raise FetchError(f"the server answered {response.status}", passing=passing)
    most, promised = limits.MAX_PICTURE_BYTES, response.length or 0
    if promised > most or len(content := response.read(most + 1)) > most:
        raise FetchError(f"it is over the limit of {most // 2**20} MiB")
    if len(content) < promised:
        raise http.client.IncompleteRead(b"")
    return content


def _hang_up(handle: socket.socket) -> None:
    with suppress(OSError):
        handle.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
