"""The methods of the models of answers and times, in words that both documents can show."""

from pathlib import Path

from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import Section, Table, ref
from searchfit.documents.prose import number, setting
from searchfit.observer.parameters import split_fixed, with_bounds
from searchfit.observer.timed import GUESS_SCALE_S, IDENTIFICATION_NOISE
from searchfit.stats.limits import PREDICTED_TRIALS, RESAMPLES

_GUIDED = (
    "This follows Competitive Guided Search (Moran, Zehetleitner, Müller and Usher, 2013). Each "
    "distractor has a weight of 1, the target a weight of its own, and a quit unit starts at 0. "
    "One unit at a time is chosen in proportion to its weight. An item is identified without "
    "error, in the time that a diffusion with a noise of "
    f"{setting(IDENTIFICATION_NOISE)} takes to reach a threshold. The target ends the search with "
    "“present”, and the quit unit with “absent”. A distractor drops out and adds a step to the "
    "quit unit. An exponential residual time is added. The number of identifications has a law in "
    "closed form, so the density of an answer at a time is a finite mixture of ex-Wald densities."
)
_RACE = (
    "All items diffuse at once, with a noise of 1, from 0 towards an upper and a lower bound. The "
    "target drifts upward and distractors downward, and set size to a fitted power divides every "
    "drift. The decision is “present” when the first item reaches the upper bound, and “absent” "
    "when all have reached the lower. The density of a decision at a time is that of one item’s "
    "arrival, times the probability that the others leave the decision to it, summed over items."
)
_LOCALIZATION = (
    "In localization, the decision is the first item to reach the upper bound or, if none does, "
    "the last to reach the lower."
)
_ITEMS = (
    "In the race model, an item’s drift falls exponentially from the target’s to a distractor’s "
    "as its value departs from the target’s. The width of the fall is the difference at which "
    "1/e of it remains."
)
_ALIKE = "In the race_alike model, all distractors have the same drift."


def methods(results: Results) -> Section:
    design, table = results.design, _bounds(results)
    race = prose.sentences(
        _RACE,
        _LOCALIZATION if design.select(task="localization") else "",
        _ITEMS if design.has_items and "race" in design.models else "",
        _ALIKE if "race_alike" in design.models else "",
    )
    shared = (
        "A motor error replaces the decision by another answer, and each answer adds a delay. A "
        "fitted share of trials are guesses, whose answers are equally likely and whose times have "
        f"a Lomax distribution with shape 2 and scale {setting(GUESS_SCALE_S)} s. Its long tail "
        "keeps any one trial from deciding a fit, so no time was trimmed. A trial without a time "
        "counts by its answer alone. Where trials have a deadline, the density is conditional on "
        "an answer before it."
    )
    fitting = (
        f"We maximised the exact likelihood of answers and times in each of "
        f"{prose.counted(len(results.table('fits')), 'fit')}, by a quasi-Newton search from many "
        f"starts within the bounds of {ref(table)}. We compared models by AIC and BIC, summed over "
        f"subjects, with intervals from {number(RESAMPLES)} bootstrap resamples of the subjects. "
        f"The predictions in figures come from at least {number(PREDICTED_TRIALS)} simulated "
        "trials per fit, on the displays that the subject saw."
    )
    paragraphs = [
        ("Guided search", _GUIDED if "guided" in design.models else ""),
        ("The race", race if set(design.models) - {"guided"} else ""),
        ("Slips and guesses", shared),
        ("Fitting", fitting),
    ]
    source = Path(__file__).with_name("latex") / "guided.tex" if "guided" in design.models else None
    title = "Models of answers and times"
    return Section("time-methods", title, paragraphs, tables=[table], written=source)


def _bounds(results: Results) -> Table:
    fitting, fits = results.design.settings["fitting"], results.table("fits")
    used = [each for each in results.parameters.values() if each.name in fits]
    fixed = split_fixed(used, fitting["fixed"])[1]
    lines = [
        [
            each.label,
            each.name,
            f"fixed at {setting(fixed[each.name])}"
            if each.name in fixed
            else f"{setting(each.low)} to {setting(each.high)}",
        ]
        for each in with_bounds(used, fitting["bounds"])
    ]
    header = ["Parameter", "Name in the tables", "Range"]
    return Table("time-bounds", "The parameters and their ranges", "", header, lines, stubs=2)
