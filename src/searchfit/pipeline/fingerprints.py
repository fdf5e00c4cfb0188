"""A text that changes when the library code behind a job does, and so reruns the job.

Snakemake could take the modules themselves as inputs, but it would check each once per job.
"""

import hashlib
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGES = Path(__file__).parents[2]
# A pattern that starts with a newline is found many times faster than one that starts with ^.
_IMPORT = re.compile(r"\n *(?:from|import) (searchfit[\w.]*)(?: import (\([^)]*\)|.*))?")
# Those whose version can change a number or a picture.
_LIBRARY = re.compile(
    r"\n *(?:from|import) (matplotlib|numba|numpy|pandas|pyarrow|pybads|pycircstat2|scipy"
    r"|pypdfium2|seaborn|statsmodels|torch)\b"
)


def module_file(module: str) -> Path:
    return PACKAGES / f"{module.replace('.', '/')}.py"


def fingerprint(source: Path) -> str:
    """The SHA-256 of `source` and of every searchfit module that it imports, and the versions of
    the libraries that they compute with."""
    found: dict[str, Path] = {source.name: source}
    waiting = [source]
    while waiting:
        new = {name: path for name, path in _read(waiting.pop())[1].items() if name not in found}
        found |= new
        waiting.extend(new.values())
    text = "".join(f"{_read(path)[0]}  {name}\n" for name, path in sorted(found.items()))
    libraries = {name for path in found.values() for name in _read(path)[2]}
    return text + "".join(f"{_version(name)}  {name}\n" for name in sorted(libraries))


@cache
def _read(source: Path) -> tuple[str, dict[str, Path], list[str]]:
    """The file's digest, and the searchfit modules and the libraries that it imports directly."""
    content = source.read_bytes()
    text, names = f"\n{content.decode(errors='replace')}", []
    for module, members in _IMPORT.findall(text):
        names += [module, *(f"{module}.{member}" for member in re.findall(r"\w+", members))]
    imported = {name: path for name in names if (path := _module(name))}
    return hashlib.sha256(content).hexdigest(), imported, _LIBRARY.findall(text)


@cache
def _module(name: str) -> Path | None:
    return path if (path := module_file(name)).is_file() else None


@cache
def _version(library: str) -> str:
    with suppress(PackageNotFoundError):
        return version(library)
    return "absent"
