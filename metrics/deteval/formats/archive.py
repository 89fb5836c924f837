"""A zipped submission, read like a folder. Nothing is unpacked to disk."""

import os
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from deteval.errors import InputError

# Many times the largest sequence of any benchmark. A small archive can claim to hold far more.
MEMBER_LIMIT = 2**30

if TYPE_CHECKING:
    _NativePath = Path
else:
    # Before Python 3.12, only the platform's own kind of path can be subclassed.
    _NativePath = type(Path())


def opened(path: Path) -> Path:
    """A .zip file as a folder; any other path as it is."""
    return _ArchivePath(path) if path.suffix.lower() == ".zip" and path.is_file() else path


class _Archive:
    def __init__(self, path: Path) -> None:
        try:
            self.file = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError) as error:
            raise InputError(f"{path}: cannot be read as a zip archive: {error}.") from None
        self.members: dict[tuple[str, ...], zipfile.ZipInfo] = {}
        self.folders: dict[tuple[str, ...], set[str]] = {(): set()}
        for member in self.file.infolist():
            # Some Windows archivers write backslashes.
            name = member.filename.replace("\\", "/")
            parts = PurePosixPath(name.lstrip("/")).parts
            if name.endswith("/"):
                continue
            if self.members.setdefault(parts, member) is not member:
                raise InputError(f"{path}: it holds {name!r} twice. Make the archive anew.")
            for depth, part in enumerate(parts):
                self.folders.setdefault(parts[:depth], set()).add(part)


@lru_cache(maxsize=4)
def _archive(path: Path, *version: int) -> _Archive:
    return _Archive(path)


class _ArchivePath(_NativePath):
    """Such as `data.zip/tao/street.txt`. It answers what the readers ask of a path."""

    def _find(self) -> tuple[_Archive, tuple[str, ...]]:
        whole = Path(self)
        file = next(path for path in (whole, *whole.parents) if path.suffix.lower() == ".zip" and path.is_file())
        status = file.stat()
        # A forked process must not share its parent's position in the file.
        version = status.st_ino, status.st_mtime_ns, status.st_size, os.getpid()
        return _archive(file.absolute(), *version), self.parts[len(file.parts) :]

    def is_dir(self, **_: bool) -> bool:
        archive, parts = self._find()
        return parts in archive.folders

    def iterdir(self) -> Any:
        archive, parts = self._find()
        return (self / name for name in archive.folders.get(parts, ()))

    def read_bytes(self) -> bytes:
        archive, parts = self._find()
        if parts not in archive.members:
            raise InputError(f"{self}: the archive holds no such file.")
        if (size := archive.members[parts].file_size) > MEMBER_LIMIT:
            raise InputError(
                f"{self}: it unpacks to {size:,} bytes, and the limit is {MEMBER_LIMIT:,}. Unzip it first."
            )
        try:
            with archive.file.open(archive.members[parts]) as member:
                return member.read(size + 1)
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
            raise InputError(f"{self}: cannot be unzipped: {error}.") from None


def stored_size(path: Path) -> int:
    """A file's size in bytes, inside an archive too; 0 if there is no such file."""
    if isinstance(path, _ArchivePath):
        archive, parts = path._find()
        return archive.members[parts].file_size if parts in archive.members else 0
    return path.stat().st_size if path.is_file() else 0
