"""Reading and writing whole files."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from deteval.errors import InputError

PathLike = str | os.PathLike[str]

# Real files pack to between a half and a fiftieth of their size. One made to fill the memory packs to a thousandth.
MOST_UNPACKED_BYTES = 2**31
GREATEST_PACKING = 200
BYTES_AT_ANY_PACKING = 2**28
DEEPEST_NESTING = 50

_CLUTTER = (".", "__MACOSX", "Thumbs.db", "desktop.ini")
_PATH_ON_DISK = type(Path())
_CHUNK = 2**20


def read_bytes(path: Path) -> bytes:
    """A file's content, unzipped if its name ends in .gz, and without a byte-order mark."""
    try:
        content = path.read_bytes()
        refuse_lfs_pointer(content, path)
        if path.name.lower().endswith(".gz"):
            content = _gunzipped(content, path)
    except EOFError:
        raise InputError(f"{path}: the file is cut off: its packed data ends too soon. Copy it again.") from None
    except InputError:
        raise
    except (OSError, ValueError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    return content.removeprefix(codecs.BOM_UTF8)


def read_text(path: Path) -> str:
    return as_text(read_bytes(path), path)


def as_text(content: bytes, path: Path) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        mend = "The file is cut off." if "end of data" in error.reason else "Save the file as UTF-8 text."
        raise InputError(f"{path}: byte {error.start} is not UTF-8. {mend}") from None


def size_of(stream: BinaryIO) -> int:
    """Leaves the stream at its start."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size


def is_on_disk(path: Path) -> bool:
    """Rather than in an archive."""
    return type(path) is _PATH_ON_DISK


def refuse_lfs_pointer(beginning: bytes, path: Path) -> None:
    if beginning.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: this is a Git LFS pointer, not the file itself. Run `git lfs pull`.")


def most_unpacked(packed: int) -> int:
    return min(max(GREATEST_PACKING * packed, BYTES_AT_ANY_PACKING), MOST_UNPACKED_BYTES)


def check_unpacked_size(unpacked: int, packed: int, name: object) -> None:
    if unpacked > (limit := most_unpacked(packed)):
        raise InputError(
            f"{name}: {packed:,} bytes of it unpack to more than {limit:,}, which is the limit. If you trust it, unzip "
            "it first."
        )


def _gunzipped(content: bytes, path: Path) -> bytes:
    """Piece by piece, since the size that a gzip file states may be false."""
    packed, unpacked = io.BytesIO(content), io.BytesIO()
    with gzip.GzipFile(fileobj=packed) as stream:
        while unpacked.write(stream.read(_CHUNK)):
            check_unpacked_size(unpacked.tell(), packed.tell(), path)
    return unpacked.getvalue()


def name_as_text(name: str) -> str:
    """A name from the file system as UTF-8 text would spell it, whatever the locale."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def name_on_disk(text: str) -> str:
    """The reverse, for a path that a file spells out."""
    return os.fsdecode(text.encode(errors="surrogateescape"))


def plain_name(path: Path) -> Path:
    """The file's name as it would be without gzip."""
    return Path(_without_gz(name_as_text(path.name)))


def visible_entries(folder: Path) -> list[Path]:
    """A folder's entries by name, less what operating systems and archivers leave behind."""
    return [folder / name for name, _ in _listing(folder)]


def files_by_stem(folder: Path, *suffixes: str) -> dict[str, Path]:
    """The folder's files of the given types, gzipped or not, in any letter case."""
    found: dict[str, str] = {}
    for name, is_folder in _listing(folder):
        stem, dot, suffix = _without_gz(name).rpartition(".")
        if (dot + suffix).lower() in suffixes and not is_folder and found.setdefault(stem, name) != name:
            raise InputError(f"{folder}: both {found[stem]} and {name} hold {stem!r}. Remove one.")
    return {name_as_text(stem): folder / name for stem, name in found.items()}


def _without_gz(name: str) -> str:
    return name[:-3] if name[-3:].lower() == ".gz" else name


def _listing(folder: Path) -> list[tuple[str, bool]]:
    """Each name, and whether it is a folder's. Making and sorting paths would take longer than reading small files."""
    try:
        entries = os.scandir(folder) if is_on_disk(folder) else folder.iterdir()
        return sorted((entry.name, entry.is_dir()) for entry in entries if not entry.name.startswith(_CLUTTER))
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: cannot be listed: {getattr(error, 'strerror', None) or error}.") from None


def write_atomically(path: Path, content: bytes) -> None:
    """Leaves the old file or the new one, whatever happens. A file that has this content already is not touched."""
    if path.exists() and not path.is_file():
        # Standard output, or a pipe: there is nothing to replace.
        path.write_bytes(content)
        return
    if path.exists() and path.read_bytes() == content:
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path at which to build a folder, or a file too large for memory. It becomes `target` once it is whole."""
    import tempfile

    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=target.parent) as folder:
        partial = Path(folder, "content")
        yield partial
        partial.replace(target)
