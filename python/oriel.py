"""Reads the windows of a running Oriel job, without copying them.

    with oriel.observe("market", "quotes") as window:
        prices = numpy.frombuffer(window.part(0), "f8")

A reader takes no lock, so it may see an update half done. A file that is missing, truncated, not Oriel's or from a
newer release raises OrielError with the reason.

File format
-----------

A job is the folder JOB.oriel. A window made by Window.open is the file named-NAME in that folder. An allocated window
is the file window-* whose header contains its name. In JOB and NAME, every byte except ASCII letters, digits and "._-"
is written as %XX. A window's file starts with this header, in which numbers are little-endian:

    offset  type     meaning
         0  8 bytes  "ORIELWIN"
         8  int32    layout version, 1 or 2. Refuse a later one
        12  int32    number of ranks, 1 to 256
        16  int32    flavour. The file holds the window's data if this is 0 (shared), 1 (allocated) or 4 (named)
        20  int32    length of the name, up to 72 bytes
        32  int64    schema number
        64  int32    1 for the sparse file of a channel, a server, a map or the counters. Do not map such a file,
                     because reading its holes uses memory
       128  UTF-8    the name
       256  24 bytes for each rank, which describe its part: int64 offset in the file, int64 length,
                     int32 displacement unit, int32 rank in the job
"""

from __future__ import annotations

import contextlib
import mmap
import os
import stat
import struct
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import quote, unquote

__all__ = ["OrielError", "Window", "jobs", "observe"]

_SUFFIX = ".oriel"
_MAGIC = b"ORIELWIN"
_NEWEST_VERSION = 2
_MAX_RANKS = 256
_MAX_NAME_BYTES = 72
_HEADER = struct.Struct("<8siiiiqq24xi60x128s")
_PART = struct.Struct("<qqii")
# The flavours whose parts lie in the window's own file: allocated, shared and named.
_FLAVORS_WITH_DATA = {0, 1, 4}


class OrielError(Exception):
    """There is no such job or window, or its file cannot be used."""


class _Header(NamedTuple):
    name: str
    schema: int
    has_data: bool
    parts: list[tuple[int, int]]


class Window:
    """A window, mapped read-only. It keeps its memory even if the job removes it."""

    def __init__(self, file: BinaryIO, header: _Header) -> None:
        self.name = header.name
        self.schema = header.schema
        self.size = len(header.parts)
        self._parts = header.parts
        self._map: mmap.mmap | None = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def part(self, rank: int) -> memoryview:
        """Returns a read-only view of a rank's part."""
        if self._map is None:
            raise OrielError(f"Window {self.name!r} is closed")
        if not 0 <= rank < self.size:
            raise OrielError(f"Window {self.name!r} has ranks 0 to {self.size - 1}, not {rank}")
        offset, length = self._parts[rank]
        return memoryview(self._map)[offset : offset + length]

    def close(self) -> None:
        """Unmaps the window. If views or arrays still use it, it stays mapped until they are released."""
        mapping, self._map = self._map, None
        if mapping is not None:
            with contextlib.suppress(BufferError):
                mapping.close()

    def __enter__(self) -> Window:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def jobs(directory: str | os.PathLike[str] | None = None) -> list[str]:
    """Returns the names of the jobs in a directory, by default ORIEL_DIR or else /dev/shm/oriel-UID."""
    base = _base(directory)
    try:
        entries = os.listdir(base)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise OrielError(f"Cannot list {base}: {error.strerror}") from error
    encoded = [entry.removesuffix(_SUFFIX) for entry in entries if entry.endswith(_SUFFIX)]
    return sorted(unquote(name) for name in encoded if _encode(unquote(name)) == name)


def observe(job: str, name: str, directory: str | os.PathLike[str] | None = None) -> Window:
    """Maps the named window of a job. Raises OrielError if there is none, or if several share the name."""
    folder = _base(directory) / (_encode(job) + _SUFFIX)
    try:
        mode = folder.lstat().st_mode
        if not stat.S_ISDIR(mode) or mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise OrielError(f"Refusing {folder}: it is no directory that only its owner can write to")
        path = _find(folder, name)
        if path is None:
            raise OrielError(f"Job {job!r} has no window {name!r}")
        with path.open("rb") as file:
            header = _read_header(file, path)
            if not header.has_data:
                raise OrielError(f"{name!r} is a channel, a server, a map, or a window whose memory lies elsewhere")
            return Window(file, header)
    except FileNotFoundError as error:
        raise OrielError(f"There is no job {job!r} in {folder.parent}, or it has just ended") from error
    except OSError as error:
        raise OrielError(f"Cannot read {error.filename or folder}: {error.strerror}") from error


def _base(directory: str | os.PathLike[str] | None) -> Path:
    if directory is not None:
        return Path(directory)
    chosen = os.environ.get("ORIEL_DIR", "")
    if chosen.strip():
        return Path(chosen)
    own = Path(f"/dev/shm/oriel-{os.geteuid()}")
    if os.path.lexists(own) and own.lstat().st_uid != os.geteuid():  # anyone could have made it
        raise OrielError(f"Refusing {own}: it belongs to another user")
    return own


def _encode(name: str) -> str:
    return quote(name, safe="").replace("~", "%7E")


def _find(folder: Path, name: str) -> Path | None:
    """The file name of an allocated window does not contain the window's name, so this reads the headers."""
    named = folder / ("named-" + _encode(name))
    if named.exists():
        return named
    found = []
    for entry in os.listdir(folder):
        if entry.startswith("window-"):
            with contextlib.suppress(OrielError, FileNotFoundError), (folder / entry).open("rb") as file:
                if name and _read_header(file, folder / entry).name == name:
                    found.append(folder / entry)
    if len(found) > 1:
        raise OrielError(f"{len(found)} windows in {folder} have the name {name!r}")
    return found[0] if found else None


def _read_header(file: BinaryIO, path: Path) -> _Header:
    def refusal(reason: str) -> OrielError:
        return OrielError(f"{path} is not a usable Oriel window file: {reason}")

    length = os.fstat(file.fileno()).st_size

    def require(needed: int) -> None:
        if length < needed:
            raise refusal(f"it is truncated to {length} bytes, of at least {needed}")

    start = file.read(_HEADER.size + _MAX_RANKS * _PART.size)
    if not _MAGIC.startswith(start[: len(_MAGIC)]):
        raise refusal(f"it does not begin with {_MAGIC.decode()}")
    require(_HEADER.size)
    _, version, size, flavor, name_length, _, schema, sparse, name = _HEADER.unpack_from(start)
    if not 1 <= version <= _NEWEST_VERSION:
        raise refusal(f"its layout version is {version}, and this module reads versions 1 to {_NEWEST_VERSION}")
    if not 1 <= size <= _MAX_RANKS or not 0 <= name_length <= _MAX_NAME_BYTES:
        raise refusal(f"it claims {size} ranks and a name of {name_length} bytes")
    end = _HEADER.size + size * _PART.size
    require(end)
    parts: list[tuple[int, int]] = []
    for offset, part_length, _, _ in _PART.iter_unpack(start[_HEADER.size : end]):
        if offset < end or part_length < 0:
            raise refusal(f"part {len(parts)} claims {part_length} bytes at offset {offset}")
        parts.append((offset, part_length))
        end = offset + part_length
    require(end)
    has_data = flavor in _FLAVORS_WITH_DATA and not sparse
    return _Header(name[:name_length].decode(errors="replace"), schema, has_data, parts)
