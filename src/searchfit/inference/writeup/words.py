"""What the figures, tables and sentences of the wider comparison have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import pandas as pd

from searchfit.figures import names
from searchfit.manuscript.prose import sentences
from searchfit.manuscript.results import Results

CRITERIA = {"aic": "AIC", "bic": "BIC", "cv_deviance": "Cross-validated deviance"}
PARTS = {
    "noise": "decision noise",
    "lapse": "lapses",
    "equal": "equal precision",
    "power": "a power law for precision",
    "constant": "one precision for all set sizes",
    "oblique": "an oblique effect",
    "swap": "swaps",
}
_HEURISTICS = {
    "max_d": "attends only to the item with the most evidence",
    "min_distance": "attends only to the measurement nearest the target, whatever its precision",
}

Paragraph = tuple[str, str]
"""A heading, which may be empty, and the text."""


def family(tables: Mapping[str, pd.DataFrame]) -> dict[str, list[str]]:
    """The models of each task that was fitted, the baseline first."""
    models = tables["fits"].groupby("task")["model"].unique()
    return {task: list(models[task]) for task in names.TASKS if task in models}


def glossary(models: Iterable[str]) -> str:
    """What the words in these models' names mean, for a reader who has no methods."""
    used = {word for name in models for word in name.split("+")}
    parts = [f"+{name} for {meaning}" for name, meaning in PARTS.items() if name in used]
    return sentences(
        "A model is named by its decision rule and its added parts.",
        *(f"The rule {name} {meaning}." for name, meaning in _HEURISTICS.items() if name in used),
        f"We write {names.listed(parts)}." if parts else "",
    )


def by_task(write: Callable[[Results], str]) -> Callable[[Results], Iterator[Paragraph]]:
    """A paragraph for each task about which `write` has something to say."""

    def paragraphs(results: Results) -> Iterator[Paragraph]:
        tasks = family(results.tables)
        for task in tasks:
            if text := write(results.about(task=task)):
                yield names.TASKS[task] * (len(tasks) > 1), text

    return paragraphs
