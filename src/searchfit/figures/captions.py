"""Titles and captions. They say what is drawn and never what it shows, so they fit any data."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from string import ascii_uppercase

from searchfit.design import Design
from searchfit.figures import names
from searchfit.figures.entry import Entry
from searchfit.observer.model import Model

Text = tuple[str, str]

_BINS = "Each statistic is cut into six quantile bins, which are drawn at their centres."
_BOUND = "A cross marks an estimate on a bound of the search."
_MEANINGS = {
    "set_size": "set size",
    "min_td": "the difference between the target and the distractor most like it",
    "td_mean": "the difference between the target and the distractors’ circular mean",
    "distractor_variance": "the distractors’ circular variance",
}
_PARAMETERS = {
    "p_present": "p(present) is the observer’s prior probability that the target is present.",
    "alpha": "α is the inverse temperature of the choice: a larger α means less decision noise.",
}
_FIXED: dict[str, Text] = {
    "task": (
        "The tasks and displays",
        "(A) A localization trial, which ends with a click on the place of the item that matched "
        "the target. (B) A detection trial, which ends with a key press. The target is shown "
        "before the search array in the perception condition, and after it in the memory "
        "condition. The patches in A and B are enlarged. (C) Arrays of six items, to scale: "
        "neighbours are 60° apart around a ring in Experiment 1 and 30° apart in Experiment 2. The "
        "ring’s radius is 5 degrees of visual angle (dva). After Mihali and Ma (2020).",
    ),
    "generative_model": (
        "The generative models",
        "(A) Localization. (B) Detection. An arrow leads to a variable from one on which it "
        "depends, and the frame repeats for each of the N items. The observer has the shaded "
        "variables and infers the one at the top.",
    ),
    "decision_regions": (
        "The optimal decision rule for two items",
        "Each panel shows the response to every pair of measurements, taken relative to the "
        "target, at the two items’ precisions J given above it (natural "
        "logarithms). (A) Localization. (B) Detection, when the observer takes presence and "
        "absence to be equally likely.",
    ),
    "distributions": (
        "Distributions of the three statistics of a display",
        "Probability densities in simulated target-present displays of N items. Orientations are "
        "drawn (A) uniformly, or (B) from a von Mises distribution with concentration κ = 1.5 on "
        "the doubled circle. T–D stands for target–distractor.",
    ),
    "quantiles": (
        "Bins of the smallest target–distractor difference",
        "Its cumulative distribution when the distractors are uniform and independent. Markers "
        "show the edges of six equally probable bins. A display of N items has N − 1 distractors "
        "when the target is present and N when it is absent.",
    ),
    "search_surface": (
        "The search surface of a simulated optimal observer",
        "(A) Errors, (B) hits and (C) false alarms in the detection of a target among four items, "
        "by the difference between the target and the distractors’ circular mean and by the "
        "distractors’ circular variance. Numbers are percentages, and a darker cell holds a higher "
        "one. The observer has log mean precision 1.8, log τ 1.5 and a prior of 0.56 on presence.",
    ),
    "fit_audit": (
        "Our fits beside the published ones",
        "Each point is one fit. (A) The log-likelihood (LL) of our estimates minus that of the "
        "published estimates, both scored by our likelihood; above zero, ours fit better. (B) The "
        "log-likelihood stored with the published estimates minus our score for the same "
        "estimates. In A and B the axis is linear between −1 and 1 and logarithmic beyond. (C) "
        "Mean precision at set size 6. The dashed lines mark the lower bound that the paper "
        "states, and the diagonal marks agreement. A cross marks an estimate of ours on a bound.",
    ),
    "recovery": (
        "True against recovered parameters",
        "Each point is one estimate for one simulated observer and condition, from the model that "
        "generated the responses; mean precision has a point for each set size. On the diagonal "
        f"the estimate equals the true value. {_BOUND}",
    ),
    "subject": (
        "Data against fits",
        "Each row is one task and condition: accuracy by set size, then by the difference between "
        "the target and the distractor most like it (min T–D difference) at each set size N. "
        "Points are this subject’s proportions correct ± SEM over trials, and lines are the "
        f"fitted models’ predictions for the same trials. At most {names.MOST_COLUMNS} set sizes "
        "have a panel of their own.",
    ),
}


def captioned(entry: Entry, design: Design) -> Entry:
    title, caption = _FIXED.get(entry.kind) or _WRITERS[entry.kind](entry, design)
    if entry.subject is not None:
        title += f" for subject {entry.subject}"
    if entry.experiment:
        title = f"{names.experiment(entry.experiment)}: {title[0].lower()}{title[1:]}"
    if entry.part > 1:
        title += f" (part {entry.part})"
    return replace(entry, title=title, caption="Simulated data. " * design.simulated + caption)


def _curves(entry: Entry, design: Design) -> Text:
    panels = [
        "The proportion of all trials on which the distractor most like the target (rank 1), the "
        "next most like it, and so on, was chosen."
        if name == "response_rank"
        else "Hit and false-alarm rates by set size."
        if (name, entry.task) == ("set_size", "detection")
        else f"Accuracy by {_MEANINGS[name]}."
        for name in entry.variables
    ]
    return (
        f"{names.TASKS[entry.tasks[0]]} and the {_fit(entry, design)}",
        _sentences(_lettered(panels), _data_and_model(entry, design), _binning(entry)),
    )


def _nearest_distractor(entry: Entry, design: Design) -> Text:
    if len(entry.joint) > 1:
        panels = ["A separate fit to each task.", "One fit to both tasks."]
    else:
        panels = [f"{names.TASKS[task]}." for task in entry.tasks if len(entry.tasks) > 1]
    what = f"{entry.task} accuracy".capitalize() if entry.task else "Accuracy"
    return (
        f"{what} by min T–D difference, and the {_fit(entry, design)}",
        _sentences(
            _lettered(panels),
            f"The min T–D difference is {_MEANINGS['min_td']}.",
            _data_and_model(entry, design),
            _binning(entry),
        ),
    )


def _reaction_times(entry: Entry, design: Design) -> Text:
    n = _subjects(entry, design)
    return (
        f"Reaction times in {entry.task}",
        _sentences(
            _lettered(f"By {names.variable(name)}." for name in entry.variables),
            "Medians are taken over correct and wrong responses together.",
            f"Points are their means ± SEM over {n}." if n else "There is one subject.",
            _binning(entry),
        ),
    )


def _factor_importance(entry: Entry, design: Design) -> Text:
    return (
        "Importance of the three statistics" + f" in {entry.task}" * bool(entry.task),
        "Logistic regressions predict whether a response is correct, on trials with three or more "
        "items. (A) Knock-in: the fall in AIC or BIC when a factor joins set size. (B) Knock-out: "
        "the rise when it leaves the regression on set size and all three factors. Both include "
        "every interaction. (C, D) The same with main effects only. A positive value favours the "
        f"factor. {_sums(entry, design)} A dagger, if any, marks a sum that includes a regression "
        "with separation or without convergence; a subject whose regressions cannot be fitted is "
        "not in the sum. T–D stands for target–distractor.",
    )


def _parameters(entry: Entry, design: Design) -> Text:
    return (
        f"Estimates of precision in {_model(entry.models[0], design)}",
        _sentences(
            _lettered(_fit_tasks(entry)),
            "Precision has no unit: J = κ I₁(κ)/I₀(κ) on the doubled circle.",
            "It varies around its mean as a gamma distribution with scale τ."
            * ("tau" in entry.variables),
            _estimates(entry, design),
            _fixed(entry, design),
        ),
    )


def _other_parameters(entry: Entry, design: Design) -> Text:
    noise = entry.kind == "decision_noise"
    what = "decision noise" if noise else "the other parameters"
    return (
        f"Estimates of {what} in {_model(entry.models[0], design)}",
        _sentences(
            _lettered(_fit_tasks(entry)),
            *(text for name, text in _PARAMETERS.items() if name in " ".join(entry.variables)),
            _estimates(entry, design),
            _fixed(entry, design),
        ),
    )


def _model_comparison(entry: Entry, design: Design) -> Text:
    baseline, *rivals = (_model(model, design) for model in entry.models)
    rival = rivals[0] if len(rivals) == 1 else "the model named above the panel"
    return (
        f"Comparison of {baseline} with {names.listed(rivals)}",
        _sentences(
            _lettered(_fit_tasks(entry)) if len(rivals) == 1 else "",
            f"ΔAIC and ΔBIC are the value for {baseline} minus that for {rival}, so positive "
            "values favour the latter.",
            _sums(entry, design),
        ),
    )


_WRITERS: dict[str, Callable[[Entry, Design], Text]] = {
    "curves": _curves,
    "nearest_distractor": _nearest_distractor,
    "reaction_times": _reaction_times,
    "factor_importance": _factor_importance,
    "parameters": _parameters,
    "other_parameters": _other_parameters,
    "decision_noise": _other_parameters,
    "model_comparison": _model_comparison,
}


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _lettered(sentences: Iterable[str]) -> str:
    panels = list(sentences)
    if len(panels) == 1:
        return panels[0]
    return " ".join(
        f"({letter}) {text}" for letter, text in zip(ascii_uppercase, panels, strict=False)
    )


def _model(model: str, design: Design) -> str:
    if design.follows_paper:
        return f"model {design.models.index(model) + 1} ({model})"
    return f"the {model} model"


def _fit(entry: Entry, design: Design) -> str:
    kinds = " and ".join("joint" if joint else "separate" for joint in entry.joint)
    fit = {"separate": "fit", "joint": "joint fit"}.get(kinds, f"{kinds} fits")
    return f"{fit} of {_model(entry.models[0], design)}"


def _fit_tasks(entry: Entry) -> list[str]:
    return [
        "One fit to both tasks." if task == "joint" else f"The fit to {task}."
        for task in entry.tasks
    ]


def _subjects(entry: Entry, design: Design) -> str:
    """As in "11 subjects", or "" if no group has more than one."""
    tasks = {"joint" if joint else task for task in entry.tasks for joint in entry.joint}
    groups = Counter(
        (dataset.experiment, task, dataset.condition)
        for dataset in dict.fromkeys(cell.dataset for cell in entry.cells(design))
        for task in design.datasets[dataset]
        if task in tasks
    )
    fewest, most = min(groups.values()), max(groups.values())
    if most == 1:
        return ""
    if len(entry.experiments) > 1:
        counts = {label: n for (label, _, _), n in groups.items()}
        return names.listed(
            [f"{counts[label]} subjects in {names.experiment(label)}" for label in counts]
        )
    return f"{most} subjects" if fewest == most else f"{fewest} to {most} subjects"


def _data_and_model(entry: Entry, design: Design) -> str:
    if n := _subjects(entry, design):
        return (
            "Points are the data, and lines with bands the model’s predictions for the same "
            f"trials, each as mean ± SEM over {n}."
        )
    return "Points are one subject’s data, and lines the model’s predictions for the same trials."


def _binning(entry: Entry) -> str:
    if entry.variables == ("set_size",):
        return ""
    drawn = names.drawn_set_sizes(entry.set_sizes)
    return _sentences(
        _BINS,
        "For the min T–D difference in detection, these are the centres for target-present trials."
        * ("detection" in entry.tasks and entry.kind != "reaction_times"),
        "N is the set size, and T–D stands for target–distractor.",
        "T–D mean and variance are drawn for three or more items." * ("td_mean" in entry.variables),
        f"To keep the curves apart, only set sizes {names.listed(drawn)} have one."
        * (len(drawn) < sum(size > 1 for size in entry.set_sizes)),
    )


def _sums(entry: Entry, design: Design) -> str:
    if n := _subjects(entry, design):
        return f"Bars are sums over {n}, with 95% bootstrap intervals."
    return "Bars are one subject’s values."


def _fixed(entry: Entry, design: Design) -> str:
    model = Model.parse(entry.models[0])
    fixed = [
        name for name in design.settings.get("fitting", {}).get("fixed", ()) if model.takes(name)
    ]
    return (
        f"The study fixes {names.listed(fixed)}, which the fit does not estimate." if fixed else ""
    )


def _estimates(entry: Entry, design: Design) -> str:
    if n := _subjects(entry, design):
        return (
            f"Small points are single subjects. Large ones are means ± SEM over {n}, taken of the "
            f"logarithms where the axis is logarithmic. {_BOUND} Such estimates count toward "
            "the means."
        )
    return f"The points are one subject’s estimates. {_BOUND}"
