"""What the methods say of a study's tasks, distractors and feature, and which equations apply."""

from collections.abc import Iterable, Iterator

from searchfit.design import Design
from searchfit.documents.prose import alternatives, capitalised, listed, setting
from searchfit.geometry import Line
from searchfit.observer.model import Model
from searchfit.observer.rules import RULES
from searchfit.observer.scenes import Scene

_ALIKE = {
    "known": "all distractors had one value, which the observer knew in advance",
    "shared": "the distractors of a display had one value, which was drawn anew on each trial",
}
_INFERRED = {
    "distractors": "how the distractors were related",
    "target_kappa": "the targets’ concentration",
    "feature_range": "the feature’s range",
}


def scenes_of(design: Design) -> set[Scene]:
    """A cell of classic search counts as one scene, whatever its distractors' concentration."""
    return {scene for cell in design.cells for scene in cell.scenes or [Scene(cell.task)]}


def task(design: Design) -> Iterator[str]:
    if not design.has_items:
        answer = (
            "was scored as right or wrong" if design.found_only else "said whether it was there"
        )
        target = "target that was always present" if design.found_only else "target"
        yield f"In each trial, the observer searched a display for a {target}."
        yield f"The response {answer}, and was timed."
        return
    scenes = scenes_of(design)
    goals = []
    if any(scene.knows_target for scene in scenes):
        goals.append(f"the item that matched a target in {design.feature}")
    if any(scene.odd_one_out for scene in scenes):
        goals.append(f"the item that differed from all others in {design.feature}")
    if goals:
        opening = "In each trial"
        if design.select(task="categorization"):
            opening = "In each trial of search"
        yield f"{opening}, the observer searched a display for {' or for '.join(goals)}."
    if offered := {cell.n_options for cell in design.select(task="localization")}:
        yield f"In localization, the response was {_choice(design, offered)}."
    if design.select(task="detection"):
        yield "In detection, the response was whether there was such an item."
    if design.select(task="categorization"):
        yield (
            "In categorization, one item of each display was the target, and the observer "
            f"reported whether its {design.feature} lay above or below a reference. Accuracy "
            "leaves out any target on the boundary, which has no right answer."
        )
    yield from _distractors(design, scenes)
    if inferred := [words for name, words in _INFERRED.items() if name in design.inferred]:
        yield f"From the displays themselves we inferred {listed(inferred)}."
    yield _unit(design)


def _choice(design: Design, offered: set[int]) -> str:
    if offered == {2}:
        return "a choice between two of the items, which were offered"
    if 0 not in offered:
        return f"a choice among at most {max(offered)} of the items, which were offered"
    if design.has_options:
        return "the place of that item; some trials offered only some of the places"
    return "the place of that item"


def _distractors(design: Design, scenes: set[Scene]) -> Iterator[str]:
    kinds = {scene.distractors for scene in scenes}
    for kind in (kind for kind in _ALIKE if kind in kinds):
        opening = "" if len(kinds) == 1 else "on some of the trials, "
        yield capitalised(f"{opening}{_ALIKE[kind]}.")
    if kinds != {"independent"} and "independent" in kinds:
        yield "On the others, the distractors differed from each other."
    if not any(Model.parse(name).rule.assumes_distractors for name in design.models):
        return
    stated = {scene for cell in design.cells for scene in cell.scenes}
    if kappas := {scene.target_kappa for scene in stated if not scene.knows_target}:
        yield f"The targets’ distribution was taken to be {_law(design, kappas)}."
    if kappas := {scene.distractor_kappa for scene in stated if scene.distractors != "known"}:
        of_all = all(cell.scenes for cell in design.cells)
        whose = "The distractors’ distribution" if of_all else "Where they were alike, theirs"
        yield f"{whose} was taken to be {_law(design, kappas)}."


def _law(design: Design, kappas: Iterable[float]) -> str:
    peaked = sorted(set(kappas) - {0})
    laws = ["uniform"] if 0 in kappas else []
    if peaked and design.line:
        factor = Line(*design.line).kappa_factor
        spreads = alternatives(setting(float(f"{(factor / each) ** 0.5:.3g}")) for each in peaked)
        laws.append(f"normal, with a standard deviation of {spreads}")
    elif peaked:
        values = alternatives(map(setting, peaked))
        laws.append(f"von Mises over the period, with a concentration of {values}")
    return " or ".join(laws)


def _unit(design: Design) -> str:
    if design.line:
        unit = "as natural logarithms of ratios" if design.line[2] else "in its own unit"
        return f"Differences in {design.feature} are given {unit}."
    return (
        f"Differences in {design.feature} are given in degrees. With a period of "
        f"{setting(design.period_deg)}°, they are at most {setting(design.period_deg / 2)}°."
    )


def space(design: Design) -> str:
    """How the feature's values become those of the equations."""
    feature = capitalised(design.feature)
    if design.line:
        low, high, is_log = design.line
        return (
            f"{feature} does not wrap round. Its range, from {setting(low)} to {setting(high)}, is "
            f"scaled {'in logarithms ' if is_log else ''}to a line of length π."
        )
    mapping = {
        180.0: "its values are doubled to fill a circle",
        360.0: "its values lie on a circle",
    }
    filling = mapping.get(design.period_deg, "its values are scaled to fill a circle")
    return f"{feature} repeats after {setting(design.period_deg)}°, so {filling}."


def origin(design: Design) -> str:
    """From where the items' values are measured, if not always from the target."""
    scenes = scenes_of(design)
    if all(scene.knows_target for scene in scenes):
        return ""
    centre = "the centre of the items’ distributions"
    if all(scene.task == "categorization" or scene.knows_target for scene in scenes):
        centre = "the reference"
    if any(scene.knows_target for scene in scenes):
        return f"The origin is the target where the observer is told it, and otherwise {centre}."
    return f"The origin is {centre}."


def flags(design: Design) -> dict[str, bool]:
    scenes = scenes_of(design)
    rules = {Model.parse(name).rule for name in design.models}
    # The rules that weigh evidence, which is then defined for each design.
    weighed = scenes if rules & {RULES["optimal"], RULES["max_d"]} else set()
    other = {scene for scene in weighed if not scene.is_classic}
    drawn = {scene.distractors for scene in other}
    return {
        "linear": design.line is not None,
        "known-target": all(scene.knows_target for scene in scenes),
        "classic": any(not cell.scenes for cell in design.cells),
        "other-designs": any(cell.scenes for cell in design.cells),
        "built-in": not all(rule.is_own for rule in rules),
        "evidence/classic": weighed != other,
        "evidence/other": bool(other),
        "evidence/known-target": any(scene.knows_target for scene in other),
        "evidence/odd-one-out": any(scene.odd_one_out for scene in other),
        **{f"evidence/{kind}": kind in drawn for kind in ("independent", *_ALIKE)},
    }
