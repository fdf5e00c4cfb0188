"""How a job of the workflow keeps its log and reports bad input."""

import atexit
import errno
import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from searchfit.errors import InputError
from searchfit.files import PathLike
from searchfit.pipeline import records

FAILURE = "searchfit: error: "

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def refusing() -> Iterator[None]:
    """End the process on bad input, with its message and no traceback."""
    try:
        yield
    except InputError as error:
        from tqdm import tqdm

        # On a line of its own, where a progress bar is shown.
        tqdm.write(f"{FAILURE}{error}", file=sys.stderr)
        sys.exit(1)


@contextmanager
def logged(log: PathLike) -> Iterator[None]:
    """Send the block's output to `log`. A failure is written there and ends the process."""
    with (
        Path(log).open("w", encoding="utf-8", buffering=1) as file,
        redirect_stdout(file),
        redirect_stderr(file),
    ):
        try:
            with refusing():
                yield
        except KeyboardInterrupt:
            print(f"{FAILURE}The run was interrupted. Run again to go on from here.")
            sys.exit(130)
        except Exception as error:
            traceback.print_exc()
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                print(f"{FAILURE}{error.strerror}. Make room on the disk, and run again.")
            else:
                print(f"{FAILURE}{type(error).__name__}: {error}\nThe traceback is in {log}.")
            sys.exit(1)
        # Its own time and that of its workers.
        print(f"CPU {sum(os.times()[:4]):.1f} s")


@cache
def spare_the_collector() -> None:
    """Looking for garbage among the libraries' objects would take a fifth of a short life."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def running(snakemake: Any) -> Iterator[None]:
    """The body of a script: `logged`, with its inputs checked and its outputs recorded."""
    spare_the_collector()
    with logged(snakemake.log[0]):
        for path in snakemake.input:
            if records.is_as_made(path) is False:
                raise InputError(f"{path} was edited during the run. Run again to have it remade.")
        for path in snakemake.output:
            records.forget(path)
        yield
        for path in snakemake.output:
            records.record(path)
