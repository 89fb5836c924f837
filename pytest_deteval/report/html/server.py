"""Serves one album to the browser of this machine. A request names a clip by its number, and never a file."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock

import msgspec

from deteval import InputError, Result
from pytest_deteval.report.html.album import Album
from pytest_deteval.report.html.exhibits import overview
from pytest_deteval.report.html.page import plain_page
from pytest_deteval.report.html.photos import Photos, as_jpeg

LOOPBACK = "127.0.0.1"
LONGEST_SIDE = 8192
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_CLIP = re.compile(r"/clip/(\d{1,9})")
_PHOTO = re.compile(r"/photo/(\d{1,9})/(\d{1,9})")


class AlbumServer(ThreadingHTTPServer):
    def __init__(self, port: int, page: bytes, album: Album) -> None:
        super().__init__((LOOPBACK, port), _Handler)
        self._page, self._album, self._lock = page, album, Lock()

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/"

    def content(self, path: str) -> tuple[str, bytes] | None:
        """Its type and its bytes."""
        if path == "/":
            return "text/html; charset=utf-8", self._page
        try:
            if clip := _CLIP.fullmatch(path):
                with self._lock:
                    return "application/json", msgspec.json.encode(self._album.clip(int(clip[1])))
            photo = _PHOTO.fullmatch(path)
            file = photo and self._album.photo(int(photo[1]), int(photo[2]))
        except (IndexError, InputError):
            return None
        jpeg = file and as_jpeg(file, LONGEST_SIDE)
        return ("image/jpeg", jpeg) if jpeg else None


def serving(results: Mapping[str, Result], images: Sequence[Path], port: int) -> AlbumServer:
    """It listens, and answers once `serve_forever` is called."""
    exhibit, album = overview(results, [], Photos(images))
    if album is None:
        raise InputError(" ".join(exhibit.notes))
    exhibit.gallery = album.gallery()
    exhibit.gallery.entries = list(map(album.entry, range(len(album))))
    names = list(results)
    name = f"{names[-1]} against {names[0]}" if len(names) > 1 else names[0]
    return AlbumServer(port, plain_page(name, exhibit, served=True), album)


class _Handler(BaseHTTPRequestHandler):
    server: AlbumServer

    def do_GET(self) -> None:
        # A web site can point a name of its own at this machine, and would then be allowed to read the answers.
        if not _OWN_HOST.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif (content := self.server.content(self.path.partition("?")[0])) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", content[0])
            self.send_header("Content-Length", str(len(content[1])))
            self.send_header("Cross-Origin-Resource-Policy", "same-origin")
            self.end_headers()
            self.wfile.write(content[1])

    def handle(self) -> None:
        # The browser drops its request for a photograph when the reader moves on.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """A line for every frame would bury the address."""
