"""The findings by topic. The article, the draft and the report all draw on these."""

from collections.abc import Callable
from dataclasses import dataclass

from searchfit.figures import names
from searchfit.manuscript import prose
from searchfit.manuscript.findings import audit, distractors, effects, methods, models
from searchfit.manuscript.results import Results

_EXPERIMENT = ("experiment",)
_TASK = ("experiment", "task")


@dataclass(frozen=True)
class Topic:
    title: str
    write: Callable[[Results], str]
    per: tuple[str, ...] = ()
    """The labels by which it is split into paragraphs."""
    figures: tuple[str, ...] = ()
    """The kinds of figure that show it."""
    tables: tuple[str, ...] = ()

    def paragraphs(self, results: Results) -> list[tuple[str, str]]:
        """Each under its heading, if it needs one. Those with nothing to say drop out."""
        written = ((part, self.write(part)) for part in results.passages(self.per))
        return [(_heading(results, part), text) for part, text in written if text]


def _heading(results: Results, part: Results) -> str:
    """What sets this paragraph apart from the others of its topic, if anything does."""
    labels = {key: part.scope[key] for key in results.varying if key in part.scope}
    words = [
        names.experiment(labels.get("experiment", "")),
        names.TASKS.get(labels.get("task", "")),
    ]
    if all(words):
        words[1] = str(words[1]).lower()
    return ", ".join(filter(None, words))


TRIALS = Topic("Trials", methods.trials, _EXPERIMENT)
TOPICS = {
    "accuracy": Topic("Accuracy", effects.accuracy, _TASK, ("curves",), ("anovas",)),
    "bins": Topic("Distractor statistics", distractors.extreme_bins, _TASK, ("curves",)),
    "usefulness": Topic(
        "Which statistic is useful", distractors.usefulness, _TASK, ("factor_importance",)
    ),
    "necessity": Topic(
        "Which statistic is necessary",
        distractors.necessity,
        tables=("interactions", "main-effects"),
    ),
    "ranks": Topic("Localization errors", distractors.error_ranks, _EXPERIMENT),
    "times": Topic("Reaction times", effects.times, _TASK, ("reaction_times",)),
    "fit": Topic(
        "Fit of the observer", models.goodness_of_fit, _TASK, ("curves", "nearest_distractor")
    ),
    "sharing": Topic("Joint against separate fits", models.sharing),
    "comparison": Topic(
        "Model comparison", models.comparison, _TASK, ("model_comparison",), ("comparisons",)
    ),
    "precision": Topic(
        "Mean precision",
        effects.precision,
        _TASK,
        ("parameters", "other_parameters"),
        ("estimates",),
    ),
    "tau": Topic("Variability of precision", models.tau),
    "bounds": Topic("Estimates on a bound", models.bounds),
    "recovery": Topic("Parameter recovery", models.recovery, (), ("recovery",), ("recovery",)),
}
AUDIT = {
    "claims": Topic("The conclusions", audit.claims_summary),
    "reproduced": Topic("The printed numbers", audit.reproduced),
    "tests": Topic("Repeated-measures tests", audit.changed_tests),
    "refitted": Topic("Tests that depend on the fits", audit.refitted_tests),
    "fits": Topic("Our fits against the published parameters", audit.fits),
    "ties": Topic("Ties given to the first item", audit.ties),
    "bound": Topic("Precision on its bound", audit.precision_on_bound),
    "displaced": Topic("Displaced responses", audit.displaced_errors),
    "nesting": Topic("Model 2 contains model 1", audit.nesting),
    "outcomes": Topic("Figure A10 with our fits", audit.changed_comparisons),
    "text": Topic("Where decision noise helps", audit.against_the_text),
    "one-noise": Topic("One decision noise for both tasks", audit.one_noise),
    "correlations": Topic("The correlations of Table A1", audit.correlations),
    "small": Topic("Smaller differences", audit.small_differences),
}


def headlines(results: Results) -> list[str]:
    """The main findings, a sentence or two each."""
    found = [
        effects.set_size_summary(results, "accuracy", named=False),
        distractors.leader_summary(results, brief=True),
        models.fit_summary(results, results.baseline),
        effects.set_size_summary(results, "log_J", named=False),
        models.comparison_summary(results, named=False),
        models.recovery_summary(results),
        audit.summary(results) if results.design.has_printed_values else "",
    ]
    return [sentence for sentence in found if sentence]


def overviews(results: Results) -> dict[str, str]:
    """Passages of the article that span all its cases."""
    found = {
        "correlations": distractors.correlations(results),
        "leader": distractors.leader_summary(results),
        "usefulness": distractors.usefulness_counts(results),
        "comparison": models.comparison_summary(results),
        "times": effects.set_size_summary(results, "median_rt"),
        "precision": prose.sentences(
            effects.set_size_summary(results, "log_J"),
            effects.condition_summary(results, "log_J"),
            effects.interaction_summary(results, "log_J"),
        ),
    }
    for experiment in results.passages(_EXPERIMENT):
        label = experiment.scope["experiment"]
        found[f"leader/{label}"] = distractors.leader_summary(experiment)
        found[f"accuracy/{label}"] = prose.sentences(
            effects.set_size_summary(experiment, "accuracy"),
            effects.condition_summary(experiment, "accuracy"),
        )
    return found


def paragraphs_by_case(results: Results) -> dict[str, str]:
    """Single paragraphs for the article, under names such as `accuracy/1/detection`."""
    return {
        "/".join([name, *part.scope.values()]): TOPICS[name].write(part)
        for name in ("accuracy", "bins", "usefulness", "ranks", "fit", "comparison")
        for part in results.passages(TOPICS[name].per)
    }


def outcomes(results: Results) -> dict[str, bool]:
    """What holds in most cases. The discussion chooses its arguments by these."""
    needed = distractors.sums(results, "knock_out", "aic", "main_effects")
    comparisons = results.table("model_comparison", criterion="aic")
    shares = {
        "nearest-leads": distractors.leaders(results)["factor"] == "min_td",
        "nearest-needed": needed.loc[needed["factor"] == "min_td", "clear"],
        "precision-falls": effects.effect_tests(results, "log_J", "set_size")["finding"] == "falls",
        "perception-better": effects.effect_tests(results, "log_J", "condition")["finding"]
        == "perception",
        "noise-helps": comparisons["favours"] == results.design.models[1],
        "joint-suffices": models.cost_of_sharing(results, results.baseline) < 0,
        "joint-suffices-with-noise": models.cost_of_sharing(results, results.design.models[1]) < 0,
    }
    return {name: bool(holds.mean() > 0.5) for name, holds in shares.items()}
