"""Reads the windows of Oriel's jobs, live and with no copy.

    with oriel.observe("market", "quotes") as window:
        prices = numpy.frombuffer(window.part(0), "f8")

An observer takes no lock, so it may see an update half done. The files' layout is in Oriel's manual.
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
        """Unmaps the window. Views and arrays that are still in use keep it mapped until they are gone."""
        mapping, self._map = self._map, None
        if mapping is not None:
            with contextlib.suppress(BufferError):
                mapping.close()

    def __enter__(self) -> Window:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def jobs(directory: str | os.PathLike[str] | None = None) -> list[str]:
    """Returns the names of the jobs in a directory, by default that of ORIEL_DIR or this user's."""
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
    """Maps a job's window of that name."""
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
    """A window that ranks have allocated together is not named after its name, so its header has to tell."""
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
