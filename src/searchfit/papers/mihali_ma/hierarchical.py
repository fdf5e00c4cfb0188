"""What a hierarchical fit says about the paper's two questions on precision."""

from dataclasses import replace

from searchfit.analyses.posterior.results import is_credible, load, models, sentence
from searchfit.analyses.results import Results
from searchfit.analyses.wording import size
from searchfit.documents import prose
from searchfit.documents.parts import Section
from searchfit.documents.prose import Row

_MEMORY, _TASK = "condition[memory]", "task[localization]"


def with_questions(section: Section, results: Results) -> Section:
    """The general section, opened by the answers. It stays as it is if no formula asks them."""
    sampled = load(results.folder / "posterior")
    sampled = sampled.about(model=models(sampled)[0])
    effects = {row["effect"]: row for row in sampled.rows("effects") if not row["at"]}
    memory, tasks = _memory(effects, sampled), _tasks(effects, sampled)
    if not (memory or tasks):
        return section
    opening = (
        "Separate fits leave each estimate to one subject’s trials in one condition, where mean "
        "precision and its scale τ trade off. A fit of all subjects at once lets them inform each "
        "other, and gives each difference a credible interval."
    )
    answers = [("Memory against perception", memory), ("One precision for both tasks", tasks)]
    estimates, *others = section.subsections
    convergence, _, guide = estimates.paragraphs
    firsts = [own[0] for _, own in answers if own]
    return replace(
        section,
        paragraphs=[opening, *((title, prose.sentences(*own)) for title, own in answers)],
        # The general findings would say the same again.
        subsections=[replace(estimates, paragraphs=[convergence, guide]), *others],
        headline=prose.sentences("We also fitted all subjects at once.", *firsts),
    )


def _compared(effect: Row, first: str, second: str) -> str:
    if not is_credible(effect):
        return f"did not differ credibly between {first} and {second} ({size(effect)})"
    word = "higher" if effect["estimate"] > 0 else "lower"
    return f"was {word} in {first} than in {second} ({size(effect)})"


def _memory(effects: dict[str, Row], sampled: Results) -> list[str]:
    if not (precision := effects.get(f"J:{_MEMORY}")):
        return []
    clauses = [f"over all set sizes, mean precision {_compared(precision, 'memory', 'perception')}"]
    if is_credible(precision):
        subjects = sampled.table("subjects")
        own = subjects.loc[subjects["name"] == precision["effect"], "median"]
        alike = prose.share((own * precision["estimate"] > 0).sum(), len(own))
        clauses.append(
            f"the estimates of {alike} subjects, which borrow from each other, lay on that side"
        )
    if scale := effects.get(f"tau:{_MEMORY}"):
        clauses.append(f"its scale τ {_compared(scale, 'memory', 'perception')}")
    else:
        clauses.append(
            "the conditions shared τ, so this ratio carries the whole cost of memory, and does not "
            "say whether precision became lower or more variable"
        )
    return [sentence(clause, sampled) for clause in clauses]


def _tasks(effects: dict[str, Row], sampled: Results) -> list[str]:
    if not (precision := effects.get(f"J:{_TASK}")):
        return []
    largest = effects.get(f"J6:{_TASK}")
    opening = "with up to four items, mean precision" if largest else "mean precision"
    clauses = [f"{opening} {_compared(precision, 'localization', 'detection')}"]
    if is_credible(precision):
        clauses.append(
            "whatever the model leaves out of one task’s decisions would also lower its precision, "
            "but under this model the tasks do not share exactly one precision"
        )
    else:
        clauses.append(
            "the trials are thus compatible with one precision for both tasks, and the interval "
            "says how large a difference they leave open"
        )
    if largest:
        change = "lower" if largest["estimate"] < 0 else "higher"
        change = change if is_credible(largest) else f"not credibly {change}"
        clauses.append(
            "with six items, where some responses were displaced, localization’s precision "
            f"relative to detection’s was {change} than with fewer ({size(largest)})"
        )
    return [sentence(clause, sampled) for clause in clauses]
