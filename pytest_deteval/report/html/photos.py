"""Finds the photograph of an image or frame in the user's folders, and nowhere else."""

import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from deteval import InputError
from deteval.formats.pictures import SUFFIXES

_Parts = tuple[str, ...]


class Photos:
    """A name from a ground truth is only ever compared with those found in the folders; it is never opened."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"{folder}: not a folder. Name the folder that holds the images.")
        self.folders = folders

    def find(self, name: str, frame: int | None) -> Path | None:
        """The one file whose path ends as the name does, whatever its type. A frame is `<sequence>/<number>`."""
        path = PurePosixPath(name.replace("\\", "/"))
        if frame is None:
            wanted = (*path.parent.parts, _key(path.stem if path.suffix.lower() in SUFFIXES else path.name))
        else:
            wanted = (*path.parts, str(frame))
        by_folder = self._files.get(wanted[-1], {})
        # An image's name may lead through folders of another machine. A frame's number alone says nothing.
        fitting = {
            parts: file
            for parts, file in by_folder.items()
            if parts[-len(wanted) :] == wanted or (frame is None and wanted[-len(parts) + 1 :] == parts[1:])
        }
        nearest = [file for parts, file in fitting.items() if len(parts) == min(map(len, fitting))]
        return nearest[0] if len(nearest) == 1 else None

    @cached_property
    def _files(self) -> dict[str, dict[_Parts, Path]]:
        """By the last part of the path, and then by all its parts from the folder's own name on."""
        files: dict[str, dict[_Parts, Path]] = {}
        for folder in self.folders:
            for parts, file in _pictures_under(folder.resolve()):
                files.setdefault(parts[-1], {}).setdefault(parts, file)
        return files


def as_jpeg(path: Path, longest_side: int) -> bytes | None:
    """Upright, and with none of the file's metadata, which may say where it was taken. None if it cannot be read."""
    from PIL import Image, ImageOps

    content = io.BytesIO()
    try:
        with Image.open(path) as picture:
            picture.thumbnail((longest_side, longest_side), reducing_gap=1.0)
            upright = ImageOps.exif_transpose(picture)
            # Sixteen bits, as from a thermal camera, would be cut off to white.
            if upright.mode.startswith(("I", "F")):
                upright = upright.convert("F")
                scale = 255 / max(*upright.getextrema(), 1)
                upright = upright.point(lambda value: value * scale)
            upright.convert("RGB").save(content, "JPEG", quality=70, comment=b"")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None
    return content.getvalue()


def _pictures_under(root: Path) -> Iterator[tuple[_Parts, Path]]:
    for place, _, names in os.walk(root):
        folder = Path(place)
        # MOTChallenge keeps a sequence's frames one level down.
        above = (root.name, *(part for part in folder.relative_to(root).parts if part != "img1"))
        for name in sorted(names):
            stem, dot, suffix = name.rpartition(".")
            file = folder / name
            if dot + suffix.lower() in SUFFIXES and (not file.is_symlink() or file.resolve().is_relative_to(root)):
                yield (*above, _key(stem)), file


def _key(stem: str) -> str:
    """The id 42 and the frame 42 are the file 000042."""
    return stem.lstrip("0") or "0" if stem.isdecimal() else stem
