"""Drawing figures from a study's files. A process that leaves it to others imports little."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

from searchfit.analyses import registry
from searchfit.design import Design
from searchfit.pipeline.jobs import spare_the_collector


def draw_study(folder: Path, names: Collection[str], for_print: bool = False) -> list[Path]:
    """Write these figures of the study in `folder`, and return their files."""
    from searchfit.figures.render import write_figures
    from searchfit.tables import read_table

    design = Design.load(folder / "design.json")
    entries = [
        replace(entry, for_print=for_print or entry.for_print)
        for entry in registry.every_figure(design)
        if entry.name in names
    ]
    needed = {name for entry in entries for name in entry.tables}
    tables = {name: read_table(folder / f"tables/{name}.csv") for name in needed}
    return write_figures(entries, tables, folder / "figures", design.simulated)


def shared_out(
    draw: Callable[[Sequence[str]], list[Path]], names: Sequence[str], processes: int
) -> list[Path]:
    """The files of `draw(names)`, to which each process contributes an equal share."""
    shares = [names[start::processes] for start in range(min(processes, len(names)))]
    if len(shares) == 1:
        return sorted(draw(names))
    with ProcessPoolExecutor(len(shares), get_context("spawn"), spare_the_collector) as pool:
        return sorted(chain(*pool.map(draw, shares)))
