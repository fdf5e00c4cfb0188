"""What a study's results were made from, and the checksum of each."""

import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from searchfit.files import write_text
from searchfit.pipeline.checksums import checksums


def write_provenance(results: Iterable[Path], fingerprints: Iterable[Path], path: Path) -> None:
    """`design.json` is among the results, and holds the settings and the inputs' checksums."""
    lines = (line for each in fingerprints for line in each.read_text("utf-8").splitlines())
    code = {name: state for state, name in map(str.split, lines)}
    record = {
        "searchfit": version("searchfit"),
        "python": platform.python_version(),
        "platform": platform.platform(),
        "code": dict(sorted(code.items())),
        "results": checksums(sorted(results)),
    }
    write_text(path, json.dumps(record, indent=2, ensure_ascii=False) + "\n")
