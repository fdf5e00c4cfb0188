"""The SHA-256 of files. Fits use it, so it imports nothing whose edit should not refit them."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from searchfit.errors import InputError


def checksums(files: Iterable[Path]) -> dict[str, str]:
    digests = {}
    for path in files:
        try:
            with path.open("rb") as file:
                digests[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return digests
