"""Which host names the server answers to, and which web pages may use it."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from manyways.errors import InputError
from manyways.server.limits import error_response

_USUAL_PORTS = {"http": ":80", "https": ":443"}


class Access:
    """The rules that keep other sites, which run in the user's own browser, away from private text.

    A site can point its own name at this machine, so a page is the server's own only if it came
    from a name that is known to be the server's.
    """

    def __init__(
        self, address: str, hosts: Iterable[str], origins: Iterable[str], is_private: bool
    ) -> None:
        self.is_loopback, self.is_private = ipaddress.ip_address(address).is_loopback, is_private
        self.hosts, self.origins = (
            {"localhost", *map(_host_name, hosts)},
            set(map(_origin, origins)),
        )
        if not self.is_loopback:
            self.hosts |= {_host_name(socket.gethostname() + end) for end in ("", ".local")}
        if "" in self.origins:
            raise InputError("--allow-origin takes a site's address, such as https://example.org.")

    def refusal(self, host: str | None, origin: str | None) -> str | None:
        """Say why a request with these headers is refused, if it is."""
        name = _host_name(host or "localhost")
        if self.is_loopback and not self._is_own(name):
            return _unknown_host(name)
        if origin is None or not self.is_private or _origin(origin) in self.origins:
            return None
        if origin.partition("://")[2].lower() == (host or "").lower():
            return None if self._is_own(name) else _unknown_host(name)
        return (
            "This server holds private text, so the pages of other sites may not use it. "
            f"Start it with --allow-origin {origin[:100]}, or with --api-key."
        )

    def _is_own(self, name: str) -> bool:
        try:
            return ipaddress.ip_address(name).is_loopback or not self.is_loopback
        except ValueError:
            return name in self.hosts


class AccessCheck:
    """Middleware that refuses what `Access` does.

    Under `own_pages_only`, a path that starts so is also closed to other sites' links and pictures,
    which send no Origin.
    """

    def __init__(self, app: ASGIApp, access: Access, own_pages_only: str | None = None) -> None:
        self.app, self.access, self.own_pages_only = app, access, own_pages_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            refusal = self.access.refusal(headers.get("host"), headers.get("origin"))
            if self.own_pages_only is not None:
                is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
                if refusal or (is_foreign and scope["path"].startswith(self.own_pages_only)):
                    refusal = "Only its own page, at the address that it printed, may use this."
            if refusal:
                app = error_response(HTTPException(403, refusal))
        await app(scope, receive, send)


def _unknown_host(name: str) -> str:
    return (
        f"This server does not answer to the name '{name[:100]}'. Use the address that it "
        f"printed, or start it with --allow-host {name[:100]}."
    )


def _host_name(host: str) -> str:
    try:
        return (urlsplit(host if "//" in host else f"//{host}").hostname or host).removesuffix(".")
    except ValueError:
        return host


def _origin(address: str) -> str:
    """An address as browsers write it in Origin, or "" if it names no site."""
    scheme, _, rest = address.strip().lower().partition("://")
    site = rest.partition("/")[0].removesuffix(_USUAL_PORTS.get(scheme, ""))
    return f"{scheme}://{site}" if site else ""
