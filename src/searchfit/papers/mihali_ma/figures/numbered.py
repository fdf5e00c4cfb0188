"""The figures of Mihali & Ma (2020), under their numbers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from searchfit.design import Design
from searchfit.figures.kinds import comparison, importance, parameters
from searchfit.figures.kinds.curves import against_model, median_times, nearest_distractor
from searchfit.figures.page import Diagram, Page, Tables
from searchfit.figures.plan import Entry
from searchfit.figures.selection import Selection
from searchfit.papers.mihali_ma.printed import CONDITIONS, MODELS

_PLAIN, _NOISY = MODELS
# The title, caption and tables of each figure that is the paper's alone.
_OWN = {
    "task": (
        "The tasks and displays",
        "(A) A localization trial, which ends with a click on the place of the item that matched "
        "the target. (B) A detection trial, which ends with a key press. The target is shown "
        "before the search array in the perception condition, and after it in the memory "
        "condition. The patches in A and B are enlarged. (C) Arrays of six items, to scale: "
        "neighbours are 60° apart around a ring in Experiment 1 and 30° apart in Experiment 2. The "
        "ring’s radius is 5 degrees of visual angle (dva). After Mihali and Ma (2020).",
        (),
    ),
    "generative_model": (
        "The generative models",
        "(A) Localization. (B) Detection. An arrow leads to a variable from one on which it "
        "depends, and the frame repeats for each of the N items. The observer has the shaded "
        "variables and infers the one at the top. The text takes all orientations relative to the "
        "target’s.",
        (),
    ),
    "decision_regions": (
        "The optimal decision rule for two items",
        "Each panel shows the response to every pair of measurements, taken relative to the "
        "target, at the two items’ precisions J given above it (natural "
        "logarithms). (A) Localization. (B) Detection, when the observer takes presence and "
        "absence to be equally likely.",
        ("decision_regions",),
    ),
    "distributions": (
        "Distributions of the three statistics of a display",
        "Probability densities in simulated target-present displays of N items. Orientations are "
        "drawn (A) uniformly, or (B) from a von Mises distribution with concentration κ = 1.5 on "
        "the doubled circle. T–D stands for target–distractor.",
        ("statistic_distributions",),
    ),
    "quantiles": (
        "Bins of the smallest target–distractor difference",
        "Its cumulative distribution when the distractors are uniform and independent. Markers "
        "show the edges of six equally probable bins. A display of N items has N − 1 distractors "
        "when the target is present and N when it is absent.",
        ("min_td_distribution",),
    ),
    "search_surface": (
        "The search surface of a simulated optimal observer",
        "(A) Errors, (B) hits and (C) false alarms in the detection of a target among four items, "
        "by the difference between the target and the distractors’ circular mean and by the "
        "distractors’ circular variance. Numbers are percentages, and a darker cell holds a higher "
        "one. The observer has log mean precision 1.8, log τ 1.5 and a prior of 0.56 on presence.",
        ("search_surface",),
    ),
    "fit_audit": (
        "Our fits beside the published ones",
        "Each point is one fit. (A) The log-likelihood (LL) of our estimates minus that of the "
        "published estimates, both scored by our likelihood; above zero, ours fit better. (B) The "
        "log-likelihood stored with the published estimates minus our score for the same "
        "estimates. In A and B the axis is linear between −1 and 1 and logarithmic beyond. (C) "
        "Mean precision at set size 6. The dashed lines mark the lower bound that the paper "
        "states, and the diagonal marks agreement. A cross marks an estimate of ours on a bound, "
        "and a hollow point one that is undetermined or from flagged trials.",
        ("fit_audit", "fits"),
    ),
}


def figures(design: Design) -> Iterator[Entry]:
    numbers = {model: f"model {n} ({model})" for n, model in enumerate(design.models, start=1)}

    def shown(experiments: str, *tasks: str) -> Selection:
        return Selection(design, tuple(experiments), CONDITIONS, tasks, model_names=numbers)

    localization, detection = (
        {e: shown(e, task) for e in "12"} for task in ("localization", "detection")
    )
    both = {each: shown(each, "localization", "detection") for each in "12"}
    fits, own = shown("12", "localization", "detection", "joint"), partial(_own, design)
    precision, noise = ("J", "tau"), ("alpha_localization", "alpha_detection")
    entries = {
        "fig_01": own("task"),
        "fig_02": own("generative_model"),
        "fig_03": own("decision_regions"),
        "fig_04": against_model(localization["1"], _PLAIN),
        "fig_05": importance.entry(both["1"]),
        "fig_06": against_model(detection["1"], _PLAIN),
        "fig_07": nearest_distractor(detection["1"], _NOISY, joint=[False]),
        "fig_08": nearest_distractor(both["1"], _PLAIN, joint=[True]),
        "fig_09": nearest_distractor(both["2"], _PLAIN, joint=[False, True]),
        "fig_10": parameters.entry(fits, _PLAIN, precision, "precision"),
        "fig_A01": own("distributions"),
        "fig_A02": own("quantiles"),
        "fig_A03": against_model(localization["1"], _PLAIN, joint=True),
        "fig_A04": against_model(detection["1"], _PLAIN, joint=True),
        "fig_A05": against_model(localization["2"], _PLAIN),
        "fig_A06": importance.entry(both["2"]),
        "fig_A07": against_model(detection["2"], _PLAIN),
        "fig_A08": nearest_distractor(both["2"], _NOISY, joint=[False]),
        "fig_A09": nearest_distractor(both["2"], _NOISY, joint=[True]),
        "fig_A10": comparison.entry(fits, _PLAIN, [_NOISY]),
        "fig_A11": parameters.entry(fits, _NOISY, precision, "precision"),
        "fig_A12": parameters.entry(fits, _NOISY, noise, "decision noise", "decision_noise"),
        "fig_A13": median_times(localization["1"]),
        "fig_A14": median_times(detection["1"]),
        "fig_A15": median_times(localization["2"]),
        "fig_A16": median_times(detection["2"]),
        "search_surface": own("search_surface"),
    }
    if not design.simulated:
        entries["fit_audit"] = own("fit_audit")
    return (replace(entry, name=name) for name, entry in entries.items())


def _own(design: Design, kind: str) -> Entry:
    title, caption, tables = _OWN[kind]

    def page(tables: Tables) -> Page | Diagram:
        from searchfit.papers.mihali_ma.figures import audit, diagrams, theory

        return (diagrams.PAGES | theory.PAGES | {"fit_audit": audit.fit_audit})[kind](tables)

    return Selection(design).entry(kind, title, [caption], tables, page)
