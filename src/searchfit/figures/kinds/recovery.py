"""The figure of a simulated study's true parameters against their estimates."""

from collections.abc import Iterator
from typing import Any

from searchfit.design import Design
from searchfit.figures.kinds.parameters import MARKS
from searchfit.figures.page import Page, Tables, select
from searchfit.figures.plan import LeftOut, Planned
from searchfit.figures.selection import Selection
from searchfit.observer.model import Model
from searchfit.stats.keys import DATASET

_CAPTION = (
    "Each point is one estimate for one simulated observer and condition, from the model that "
    "generated the responses; mean precision has a point for each set size. On the diagonal the "
    "estimate equals the true value."
)


def figures(design: Design) -> Iterator[Planned]:
    if not design.has_true_parameters:
        return
    true = Model.parse(design.settings.get("simulation", {}).get("model", design.models[0])).name
    if true in design.models:
        title, tables = "True against recovered parameters", ("fits", "true_parameters")
        yield Selection(design).entry("recovery", title, [_CAPTION, MARKS], tables, _page)
    else:
        yield LeftOut("Parameter recovery", f"The model that answered, {true}, was not fitted.")


def _page(tables: Tables) -> Page:
    from searchfit.figures.statistical import estimates, recovery_page

    truth, keys = tables["true_parameters"].assign(task=""), [*DATASET, "model", "parameter"]

    def paired(name: str) -> Any:
        true = estimates(truth, name)[[*keys, "value"]].rename(columns={"value": "true"})
        return estimates(tables["fits"], name).merge(true, on=keys)

    return recovery_page(select(tables["fits"], model=tuple(truth["model"])), paired, height=41)
