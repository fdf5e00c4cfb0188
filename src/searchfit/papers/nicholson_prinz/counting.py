"""The progress of a long job. The terminal of a run shows the last count in a job's log."""

import time
from collections.abc import Iterator

_EVERY_S = 3


def counting(numbers: range, unit: str) -> Iterator[int]:
    """The numbers, with a line such as "320 of 1,040 images" every few seconds."""
    said_at = time.monotonic()
    for number in numbers:
        if time.monotonic() - said_at >= _EVERY_S:
            print(f"{number:,} of {numbers.stop:,} {unit}")
            said_at = time.monotonic()
        yield number
