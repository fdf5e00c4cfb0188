"""What the `extended` target fits and writes. Planning a build imports this, so it stays light."""

from collections.abc import Iterable

from searchfit.observer.model import Model

TABLES = (
    *("fits", "intervals", "goodness_of_fit", "model_curves"),
    *("model_comparison", "model_selection", "contrasts"),
    *("model_comparison_pooled", "model_selection_pooled", "contrasts_pooled", "against_best"),
    *("recovery_fits", "recovery", "confusion", "power", "subjects_needed"),
)
"""The tables that are gathered from the jobs' pieces."""


def distinct_models(names: Iterable[str], task: str) -> list[str]:
    """What the models amount to in `detection`, `localization` or `joint` fits, each once."""
    return list(dict.fromkeys(Model.parse(name).for_task(task).name for name in names))


def contained(name: str, among: Iterable[str]) -> list[str]:
    """Those of the models that this one contains."""
    model = Model.parse(name)
    return [other for other in among if model.contains(Model.parse(other))]
