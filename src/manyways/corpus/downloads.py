"""Downloads that go on after an interruption."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from manyways.errors import InputError
from manyways.progress import progress
from manyways.storage import move_into_place, write_file

TIMEOUT_SECONDS = 60
ATTEMPTS = 3


@contextmanager
def requested(url: str, headers: Mapping[str, str] | None = None, **options: Any) -> Iterator[Any]:
    """The response, as a stream. A failure of the connection is a `ConnectionError`."""
    import httpx2  # noqa: PLC0415 (only downloads need it)

    options |= {"headers": headers, "timeout": TIMEOUT_SECONDS, "follow_redirects": True}
    try:
        with httpx2.stream("GET", url, **options) as response:
            yield response
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ConnectionError(str(error) or type(error).__name__) from None


def check_status(url: str, response: Any) -> None:
    if response.is_error:
        status = f"{response.status_code} {response.reason_phrase}"
        raise InputError(f"{url} answered '{status}'. Try again later.")


def download(url: str, path: Path) -> None:
    """Fetch a file, or the rest of one. The caller must hold a lock on `path`."""
    partial, version = (path.with_name(path.name + ending) for ending in (".part", ".version"))
    try:
        for _ in range(ATTEMPTS - 1):
            with suppress(ConnectionError):
                _go_on(url, partial, version)
                break
        else:
            _go_on(url, partial, version)
    except ConnectionError as error:
        raise InputError(
            f"The download of {url} broke off ({error}). Check the connection, and run the same "
            "command to go on."
        ) from None
    move_into_place(partial, path)
    version.unlink()


def _go_on(url: str, partial: Path, version: Path) -> None:
    """Add to `partial`. `version` names the server's file, so that two are never joined."""
    headers, have = {"Accept-Encoding": "identity"}, 0
    if partial.exists() and version.exists() and (state := version.read_text(encoding="utf-8")):
        have = partial.stat().st_size
        headers |= {"Range": f"bytes={have}-", "If-Range": state}
    with requested(url, headers) as response:
        if have and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        check_status(url, response)
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            partial.unlink(missing_ok=True)
            have, stated = 0, response.headers
            write_file(version, stated.get("ETag") or stated.get("Last-Modified") or "")
        total = have + int(response.headers.get("Content-Length", 0))
        with partial.open("ab") as file, progress("Downloading", have / max(total, 1)) as show:
            for chunk in response.iter_raw():
                have += file.write(chunk)
                show(have / total if have <= total else 0, f"{have / 1e6:,.1f} MB")
