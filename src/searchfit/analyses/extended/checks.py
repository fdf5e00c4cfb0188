"""How far the comparison can be trusted, and how large a new study would have to be."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
from scipy.special import bdtrc

from searchfit.analyses.extended.results import CRITERIA, family, place
from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import Figure, Section, Table, ref
from searchfit.documents.prose import SIGNIFICANCE, listed, number, percent, rounded
from searchfit.figures.names import TASKS
from searchfit.inference.groups import best_model
from searchfit.stats.estimated import declared_parameters
from searchfit.stats.keys import DATASET

_WELL_RECOVERED = 0.7
_OFTEN = 0.25
_FIT = f"A model can win and still describe the trials badly ({ref('figure/family_goodness')})."
_TITLES = {
    "rejected": "Best model rejected",
    "hopeless": "Every model rejected",
    "interval": "Interval of precision",
    "error": "Error of precision",
    "correlation": "Recovery 𝑟",
    "aic": "AIC right",
    "bic": "BIC right",
}


def section(results: Results, figures: Sequence[Figure]) -> Section:
    tasks = {task: results.about(task=task) for task in family(results.tables)}
    found = {task: _measures(own) for task, own in tasks.items()}

    def each(measure: str) -> str:
        return listed(f"{own[measure]} in {place(task)}" for task, own in found.items())

    fit = [_fit(own, found[task]["rejected"]) for task, own in tasks.items()]
    estimates = (
        "From one subject’s trials in one condition, the interval of a mean precision typically "
        f"spans a factor of {each('interval')} ({ref('figure/family_intervals')})."
    )
    known = all(own["interval"] != prose.NO_VALUE for own in found.values())
    choices = (
        f"From one such data set, AIC finds the true model at a rate of {each('aic')} "
        f"({ref('figure/family_confusion')})."
    )
    table = Table(
        name="checks",
        title="Checks of the comparison",
        caption="Rejections are shares of the data sets, each one subject in one condition. The "
        "interval (upper over lower end) and the root mean square error in recovery are median "
        "factors. 𝑟 is the median correlation of true and recovered values, over models and "
        "parameters. The last lines are the shares of simulations in which the true model won.",
        header=["Check", *(TASKS[task] for task in found)],
        lines=[[title, *(own[name] for own in found.values())] for name, title in _TITLES.items()],
        stubs=1,
    )
    return Section(
        name="extended/checks",
        title="How far can the fits be trusted?",
        paragraphs=[
            prose.sentences(_FIT, *fit),
            prose.sentences(
                estimates if known else "", _recovery(results), choices, *_biases(tasks)
            ),
        ],
        figures=figures,
        tables=[table],
    )


def _measures(results: Results) -> dict[str, str]:
    tests = results.table("goodness_of_fit")
    tests = tests.assign(rejected=tests["p"] <= SIGNIFICANCE)
    best = tests["model"] == best_model(results.table("fits"))
    intervals, errors = (
        results.table(name).query("parameter.str.fullmatch('J[0-9]*')")
        for name in ("intervals", "recovery")
    )
    choices = results.table("confusion").query("true_model == chosen_model")
    return {
        "rejected": percent(tests["rejected"][best].mean()),
        "hopeless": percent(tests.groupby(DATASET)["rejected"].all().mean()),
        "interval": rounded((intervals["high"] / intervals["low"]).median(), 2),
        "error": rounded(np.exp(errors["rmse"].median()), 2),
        "correlation": number(results.table("recovery")["correlation"].median(), 2),
        **choices.groupby("criterion")["share"].mean().map(percent),
    }


def _fit(results: Results, share: str) -> str:
    tests = results.table("goodness_of_fit", model=best_model(results.table("fits")))
    rejected = int((tests["p"] <= SIGNIFICANCE).sum())
    where = f"In {place(results.scope['task'])}"
    if bdtrc(rejected - 1, len(tests), SIGNIFICANCE) < SIGNIFICANCE:  # The binomial test.
        return (
            f"{where} even the best model misses something: the test of fit rejects it in {share} "
            "of the data sets, more often than it would a true one."
        )
    return f"{where} the test of fit rejects the best model no more often than it might a true one."


def _recovery(results: Results) -> str:
    table = results.table("recovery").dropna(subset="correlation")
    labels = {p.name: p.label for model in set(table["model"]) for p in declared_parameters(model)}
    typical = table["correlation"].groupby([table["parameter"].map(labels), table["task"]]).median()
    if poor := [f"“{label}”" for label in typical[typical < _WELL_RECOVERED].index.unique(0)]:
        return f"In at least one task, simulations recover {listed(poor)} poorly."
    return (
        "In simulations, every parameter’s estimates follow its true values." if len(table) else ""
    )


def _biases(tasks: Mapping[str, Results]) -> Iterator[str]:
    """Names a criterion that prefers the study's winner whatever the truth is."""
    places: dict[tuple[str, str], list[str]] = {}
    for (task, results), criterion in product(tasks.items(), ("aic", "bic")):
        chosen = best_model(results.table("fits"), criterion)
        wrong = results.table("confusion", criterion=criterion, chosen_model=chosen)
        if wrong.query("true_model != chosen_model")["share"].mean() >= _OFTEN:
            places.setdefault((criterion, chosen), []).append(place(task))
    for (criterion, chosen), where in places.items():
        yield (
            f"In {listed(where)}, {CRITERIA[criterion]} often chooses {chosen} when another model "
            "is true, so its preference for that model in the study’s own trials is weak evidence."
        )
