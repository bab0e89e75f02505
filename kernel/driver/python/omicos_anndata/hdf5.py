"""Opens an HDF5 file without a lock, and says what is wrong with one that cannot be read."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

import h5py

from . import Refused

SIGNATURE = b"\x89HDF\r\n\x1a\n"
# Compressed chunks are read a few rows at a time, and should be unpacked only once.
CHUNK_CACHE = 8 << 20
OTHER_FORMATS = (
    ((b"\x1f\x8b",), "compressed with gzip; unpack it with gunzip, or load it in R if it is RDS"),
    ((b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"), "compressed (bzip2, xz or zstd); unpack it first"),
    ((b"PK\x03\x04",), "a zip archive; unpack it first"),
    ((b"X\n\0\0", b"RDX"), "R data; load it in R"),
    ((b"PAR1",), "a Parquet table; give it the ending .parquet"),
    ((b"version https://git-lfs",), "a Git LFS pointer; fetch the data with git lfs pull"),
    ((b"<",), "a web page or XML, perhaps the error page of a download; fetch it again"),
)


@contextlib.contextmanager
def reading(path: str) -> Iterator[Any]:
    name, before = os.path.basename(path), _stamp(path)
    try:
        with _open(path) as file:
            yield file
    except (OSError, KeyError, IndexError, RuntimeError, ValueError) as error:
        if _stamp(path) == before:
            problem = error if isinstance(error, Refused) else f"{name} {_cause(path, error)}"
            raise Refused(str(problem)) from None
    if _stamp(path) != before:
        raise Refused(f"{name} changed while it was read; try again once its writer has finished")


def _stamp(path: str) -> tuple[int, int, int]:
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


def _open(path: str) -> Any:
    try:
        return h5py.File(path, "r", locking=False, rdcc_nbytes=CHUNK_CACHE)
    except (TypeError, ValueError, OSError):
        # h5py is too old for that, or this process has the file open with a lock.
        return h5py.File(path, "r", rdcc_nbytes=CHUNK_CACHE)


def _cause(path: str, error: Exception) -> str:
    said = str(error)
    if isinstance(error, (PermissionError, IsADirectoryError)):
        return f"cannot be read: {os.strerror(error.errno or 0).lower()}"
    if sizes := re.search(r"truncated file: eof = (\d+).*stored_eof = (\d+)", said):
        return (
            f"is truncated: it has {int(sizes[1]):,} of its {int(sizes[2]):,} bytes; "
            "copy it again, or wait if it is still being written"
        )
    if "already open" in said or "unable to lock" in said:
        return "is open for writing in another program; try again once that has closed it"
    if "filter" in said and "not registered" in said or "plugin" in said:
        return "uses a compression that h5py lacks; install hdf5plugin"
    with open(path, "rb") as file:
        head = file.read(512)
    if not head:
        return "is empty"
    if SIGNATURE.startswith(head[:8]) and len(head) < 512:
        return f"is truncated: it has only {len(head)} bytes; copy it again"
    if "signature not found" not in said:
        return f"is damaged, or is still being written: {said}"
    for starts, what in OTHER_FORMATS:
        if head.lstrip().startswith(starts):
            return f"is not HDF5: it is {what}"
    if not any(head):
        return "begins with zeros: its download or its writer has not finished"
    return "is not HDF5" + ("" if 0 in head else ": it is text; omicos data head shows tables")
