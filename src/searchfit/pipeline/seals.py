"""A sealed file names the files that it was made from, and ends with a checksum of itself."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from searchfit.files import PathLike, write_text
from searchfit.pipeline.checksums import checksums

_SEAL = ',\n  "sha256": "{}"\n}}\n'


def save_sealed(content: str, inputs: Iterable[PathLike], path: PathLike) -> None:
    record = {**json.loads(content), "inputs": checksums(map(Path, inputs))}
    body = json.dumps(record, indent=2, ensure_ascii=False).removesuffix("\n}")
    write_text(path, body + _seal(body.encode()))


def is_intact(path: Path) -> bool:
    content, length = path.read_bytes(), len(_seal(b""))
    return content[-length:] == _seal(content[:-length]).encode()


def _seal(body: bytes) -> str:
    return _SEAL.format(hashlib.sha256(body).hexdigest())
