"""A zipped submission, read like a folder. Nothing is unpacked to disk."""

import os
import zipfile
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from deteval.errors import InputError, shorten
from deteval.files import DEEPEST_NESTING, check_unpacked_size, name_on_disk, refuse_lfs_pointer

# What `zipfile` raises for a damaged archive.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_NAME_IS_UTF8 = 0x800

if TYPE_CHECKING:
    _NativePath = Path
else:
    # Before Python 3.12, only the platform's own kind of path can be subclassed.
    _NativePath = type(Path())


def opened(path: Path) -> Path:
    """A .zip file as a folder; any other path as it is."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        return path
    # No size or time stamp proves that an archive is the one that an earlier evaluation opened.
    _archive.cache_clear()
    return _ArchivePath(path)


def unpacked_size(archive: zipfile.ZipFile, name: object) -> int:
    """`zipfile` never gives more of a member than its stated size, so that size can be trusted."""
    for member in archive.infolist():
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                f"{name}: {shorten(member.filename)!r} is neither stored nor deflated, and other methods can fill the "
                "memory before a size is checked. Zip it again with the default method."
            )
    return sum(member.file_size for member in archive.infolist())


def _open(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except ZIP_ERRORS as error:
        with path.open("rb") as stream:
            refuse_lfs_pointer(beginning := stream.read(100), path)
        cause = " The file looks cut off." if beginning.startswith(b"PK") else ""
        raise InputError(f"{path}: cannot be read as a zip archive: {error}.{cause}") from None


def _member_name(member: zipfile.ZipInfo) -> str:
    """Some Windows archivers write backslashes, and macOS writes UTF-8 without saying so."""
    name = member.filename
    if not member.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name_on_disk(name.replace("\\", "/"))


class _Archive:
    def __init__(self, path: Path) -> None:
        self.file = _open(path)
        check_unpacked_size(unpacked_size(self.file, path), path.stat().st_size, path)
        self.members: dict[tuple[str, ...], zipfile.ZipInfo] = {}
        self.folders: dict[tuple[str, ...], set[str]] = {(): set()}
        for member in self.file.infolist():
            name = _member_name(member)
            parts = PurePosixPath(name.lstrip("/")).parts
            if len(parts) > DEEPEST_NESTING:
                raise InputError(f"{path}: its folders are nested more deeply than the limit, {DEEPEST_NESTING}.")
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

    def size(self) -> int:
        archive, parts = self._find()
        return archive.members[parts].file_size if parts in archive.members else 0

    def read_bytes(self) -> bytes:
        archive, parts = self._find()
        if parts not in archive.members:
            raise InputError(f"{self}: the archive holds no such file.")
        try:
            with archive.file.open(archive.members[parts]) as member:
                return member.read(archive.members[parts].file_size + 1)
        except ZIP_ERRORS as error:
            raise InputError(f"{self}: cannot be unzipped: {error}.") from None


def stored_size(path: Path) -> int:
    """A file's size in bytes, inside an archive too; 0 if there is no such file."""
    if isinstance(path, _ArchivePath):
        return path.size()
    return path.stat().st_size if path.is_file() else 0
