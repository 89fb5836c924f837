"""Reading and writing whole files."""

import codecs
import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deteval.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: Path) -> bytes:
    """A file's content, unzipped if its name ends in .gz, and without a byte-order mark."""
    try:
        content = path.read_bytes()
        if content.startswith(b"version https://git-lfs"):
            raise InputError(f"{path}: this is a Git LFS pointer, not the file itself. Run `git lfs pull`.")
        if path.suffix.lower() == ".gz":
            content = gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    return content.removeprefix(codecs.BOM_UTF8)


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode()
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8 text.") from None


def plain_name(path: Path) -> Path:
    """The file's name as it would be without gzip."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def visible_entries(folder: Path) -> list[Path]:
    """A folder's entries by name, less what operating systems and archivers leave behind."""
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"{folder}: cannot be listed: {error.strerror}.") from None


def files_by_stem(folder: Path, *suffixes: str) -> dict[str, Path]:
    """The folder's files of the given types, gzipped or not, in any letter case."""
    found: dict[str, Path] = {}
    for path in visible_entries(folder):
        name = plain_name(path)
        if name.suffix.lower() in suffixes and not path.is_dir() and found.setdefault(name.stem, path) != path:
            raise InputError(f"{folder}: both {found[name.stem].name} and {path.name} hold {name.stem!r}. Remove one.")
    return found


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
