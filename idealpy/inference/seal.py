"""A checksum after the end of a netCDF file. Readers of netCDF pass over it, and have none of their own for numbers."""

import hashlib
from pathlib import Path

import h5py

_MARK = b"idealpy sha-256 "
_LENGTH = len(_MARK) + hashlib.sha256().digest_size


def seal_of(content: bytes | memoryview) -> bytes:
    return _MARK + hashlib.sha256(content).digest()


def is_damaged(path: Path) -> bool:
    """Whether a sealed file has changed. One in format 1, or rewritten by another program, has no seal to tell by."""
    whole = memoryview(path.read_bytes())
    content, seal = whole[:-_LENGTH], bytes(whole[-_LENGTH:])
    if seal.startswith(_MARK):
        return seal != seal_of(content)
    with h5py.File(path) as file:
        return len(file.id.get_file_image()) < len(whole)  # something stands where the seal was
