"""Files that appear whole or not at all."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

UNFINISHED = ".simlab-partial"
_FULL = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the name `path` once all of it has reached the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}{UNFINISHED}")
    try:
        with temporary.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:  # a full disk names no file
        reason = error.strerror or str(error)
        if error.errno in _FULL:
            reason += ". Make room and run the same command again: what was stored is kept"
        raise OSError(error.errno, reason, str(path)) from error
    finally:
        temporary.unlink(missing_ok=True)


class Unfailing(io.RawIOBase):
    """A file for HDF5, which crashes if a write fails.

    From the first failure it goes on in memory, and keeps the `error` for its owner to raise.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file: Any = io.FileIO(file.fileno(), "r+", closefd=False)
        self.error: OSError | None = None

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        return int(self._file.readinto(buffer))

    def write(self, content: Any) -> int:
        left = whole = memoryview(content).cast("B")
        while left:
            try:
                left = left[self._file.write(left) :]
            except OSError as error:
                self._move_to_memory(error)
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        try:
            self._file.truncate(size)
        except OSError as error:
            self._move_to_memory(error)
        return size or 0

    def _move_to_memory(self, error: OSError) -> None:
        self.error = error
        position = self._file.tell()
        self._file.seek(0)
        self._file = io.BytesIO(self._file.readall())
        self._file.seek(position)
