"""Numba's `njit(cache=True)`, in a folder that is kept sound.

By itself that cache raises on a damaged or unwritable file, overlooks edits to other modules, and
numbers its entries without a lock, so two cold jobs can file one's code under the other's key.
"""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numba
from filelock import FileLock
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_path

from searchfit.files import write_text

_ROOM_BYTES = 2**20


# Nothing calls these from C, and a wrapper for that would take a tenth of the time to compile.
_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True}

part = register_jitable(fastmath=True, error_model="numpy", **_OPTIONS)
"""For what only compiled code calls. It compiles sooner, and Python runs it as it is written."""


def compiled(fastmath: bool = False, inline: bool = False) -> Callable[[Callable], Any]:
    """With `inline`, a function becomes part of its callers, whose loops can then vectorize."""

    def decorate(function: Callable) -> Any:
        folder = _cache_folder(Path(function.__code__.co_filename).parent)
        config: Any = numba.config
        others, config.CACHE_DIR = config.CACHE_DIR, folder
        try:
            # Without checks for a division by zero, which would keep those loops scalar.
            options: dict[str, Any] = (
                {"forceinline": True, "error_model": "numpy"} if inline else {}
            )
            return numba.njit(fastmath=fastmath, cache=bool(folder), **options, **_OPTIONS)(
                function
            )
        finally:
            config.CACHE_DIR = others

    return decorate


@cache
def _cache_folder(package: Path) -> str:
    """Where a package's compiled code is kept, or "" if nothing can be written there."""
    default = package / "__pycache__" if os.access(package, os.W_OK) else user_cache_path()
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or default)
    folder = root / f"searchfit-{zlib.crc32(bytes(package)):08x}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_ROOM_BYTES))
        keeper = _Keeper(folder, package)
        keeper.clear_unless_sound()
    except OSError:
        return ""
    event.register("numba:compile", keeper)
    event.register("numba:compiler_lock", keeper)
    return str(folder)


class _Keeper(event.Listener):
    """Holds a lock while Numba saves, and then records what the folder and its sources hold."""

    def __init__(self, folder: Path, package: Path) -> None:
        self._folder, self._record = folder, folder / "checksums.json"
        self._saving = ExitStack()
        # Compiled code holds copies of the constants and functions that it takes from its package.
        sources = {path.name: path.stat().st_mtime_ns for path in sorted(package.glob("*.py"))}
        self._made_from = {"numba": numba.__version__, "sources": sources}

    def clear_unless_sound(self) -> None:
        with self._lock():
            if not self._record.exists() or self._record.read_bytes() != self._state().encode():
                for path in self._entries():
                    path.unlink()

    def _lock(self) -> FileLock:
        return FileLock(self._folder / "lock", thread_local=False)

    def _entries(self) -> list[Path]:
        return sorted(self._folder.glob("*/*.nb[ci]"))

    def _state(self) -> str:
        checksums = {path.name: zlib.crc32(path.read_bytes()) for path in self._entries()}
        return json.dumps({**self._made_from, "entries": checksums})

    def on_start(self, event: event.Event) -> None:
        pass

    def on_end(self, event: event.Event) -> None:
        """Numba saves a function after compiling it, and before it lets go of its own lock."""
        self._saving.close()
        if event.kind == "numba:compile":
            saved_in = event.data["dispatcher"].stats.cache_path
            if saved_in and Path(saved_in).parent == self._folder:
                self._saving.enter_context(self._lock())
                self._saving.callback(lambda: write_text(self._record, self._state()))
