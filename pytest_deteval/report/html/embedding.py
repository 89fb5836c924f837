"""Keeps a report small enough to upload and open: the worst clips go in, and as many of their photographs as fit."""

import base64
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, zip_longest
from pathlib import Path

import msgspec

from deteval.kernels.threads import thread_count
from pytest_deteval.report.html.album import Album
from pytest_deteval.report.html.model import Gallery
from pytest_deteval.report.html.photos import as_jpeg

MOST_CLIPS = 100
MOST_CLIPS_IF_PASSED = 10
# Both are for the whole file.
BOX_BYTES = 3_000_000
PHOTO_BYTES = 6_000_000
LONGEST_SIDE = 1280


def embedded(album: Album, most_clips: int) -> Gallery:
    gallery, room = album.gallery(), BOX_BYTES
    for rank in range(min(len(album), most_clips)):
        entry = album.entry(rank)
        entry.clip = msgspec.Raw(msgspec.json.encode(album.clip(rank)))
        if (room := room - len(entry.clip)) < 0 and rank:
            break
        gallery.entries.append(entry)

    # The frame at which each clip opens goes before the other frames of any.
    places = [(rank, entry.opening) for rank, entry in enumerate(gallery.entries)]
    places += [(rank, position) for rank, entry in enumerate(gallery.entries) for position in range(len(entry.harm))]
    files = {f"{rank}/{position}": file for rank, position in places if (file := album.photo(rank, position))}
    room = PHOTO_BYTES
    for key, content in zip(files, _jpegs(iter(files.values())), strict=True):
        address = f"data:image/jpeg;base64,{base64.b64encode(content).decode()}" if content else ""
        if (room := room - len(address)) < 0:
            break
        if address:
            gallery.photos[key] = address
    return gallery


def share_room(galleries: Sequence[Gallery]) -> None:
    """Cuts the galleries down to the file's limits. They take turns, so that each keeps its worst clips."""
    kept = _taking_turns([[len(entry.clip) for entry in gallery.entries] for gallery in galleries], BOX_BYTES)
    for gallery, count in zip(galleries, kept, strict=True):
        del gallery.entries[max(count, 1) :]
        shown = len(gallery.entries)
        gallery.photos = {key: photo for key, photo in gallery.photos.items() if int(key.partition("/")[0]) < shown}
    kept = _taking_turns([list(map(len, gallery.photos.values())) for gallery in galleries], PHOTO_BYTES)
    for gallery, count in zip(galleries, kept, strict=True):
        gallery.photos = dict(islice(gallery.photos.items(), count))


def _taking_turns(sizes: Sequence[Sequence[int]], room: int) -> list[int]:
    """How many items of each list fit."""
    counts = [0] * len(sizes)
    for turn in zip_longest(*sizes):
        for index, size in enumerate(turn):
            if size is not None and (room := room - size) >= 0:
                counts[index] += 1
    return counts


def _jpegs(files: Iterator[Path]) -> Iterator[bytes | None]:
    """A few at a time, since most of a long list may find no room."""
    with ThreadPoolExecutor(thread_count()) as pool:
        while some := list(islice(files, 4 * thread_count())):
            yield from pool.map(as_jpeg, some, [LONGEST_SIDE] * len(some))
