"""Sentences on which model describes the trials. Those with `by_task` give paragraphs."""

import pandas as pd

from searchfit.figures.names import listed
from searchfit.inference.groups import best_model
from searchfit.inference.writeup.words import PARTS, by_task, family
from searchfit.manuscript import prose
from searchfit.manuscript.prose import NO_BREAK, Row, number, records
from searchfit.manuscript.results import Results
from searchfit.observer.model import Model
from searchfit.observer.rules import RULES

_CONVINCING = 0.95
_MOST_NAMED = 4
# By whether the optimal rule wins any contrast, and whether it loses any.
_STANDINGS = {
    (True, False): "ahead of a heuristic",
    (False, True): "behind a heuristic",
    (True, True): "ahead of one heuristic but behind another",
    (False, False): "indistinguishable from the heuristics",
}


@by_task
def ranking(results: Results) -> str:
    fits = results.table("fits")
    best, baseline = best_model(fits), fits["model"].iloc[0]
    lead = ""
    if best != baseline:
        (row,) = records(
            results.table("model_comparison_pooled", model=best, criterion="cv_deviance")
        )
        lead = f", with a deviance {prose.interval(row)} below that of {baseline}"
    close = list(results.table("against_best", criterion="cv_deviance", favours="")["model"])
    rivals = " or ".join(close) if len(close) <= _MOST_NAMED else f"{len(close)} of the others"
    aic, bic = (best_model(fits, criterion) for criterion in ("aic", "bic"))
    others = f"AIC prefers {aic}, and BIC {bic}."
    if aic == bic:
        others = "AIC and BIC agree." if aic == best else f"AIC and BIC prefer {aic}."
    return prose.sentences(
        f"Of {fits['model'].nunique()} models, {best} predicts held-out trials best{lead}.",
        f"It is not clearly better than {rivals}." if close else "It clearly beats every other.",
        others,
        _commonest(results),
    )


def _commonest(results: Results) -> str:
    shares = results.table("model_selection_pooled", criterion="cv_deviance")
    top = max(records(shares), key=lambda row: row["protected_exceedance"])
    if top["n_subjects"] == 1:
        return ""
    (by_aic,) = records(
        results.table("model_selection_pooled", criterion="aic", model=top["model"])
    )
    chances = [row["protected_exceedance"] for row in (top, by_aic)]
    first, second = ("over 0.99" if chance > 0.99 else number(chance, 2) for chance in chances)
    standing = "is the commonest" if chances[0] >= _CONVINCING else "leads without a clear win"
    return (
        f"As a random effect, {top['model']} {standing}: it is best in {top['n_best']} of "
        f"{top['n_subjects']} subjects, and its protected exceedance probability is {first} "
        f"({second} by AIC)."
    )


@by_task
def rules(results: Results) -> str:
    contrasts = _contrasts(results, list(RULES))
    if not contrasts:
        return ""
    wins, losses = _score(contrasts)
    if wins:
        answer = "Yes." if wins == len(contrasts) else "In part."
    else:
        answer = "No." if losses else "The data do not decide."
    return prose.sentences(answer, *map(_duel, contrasts), _best_defence(results))


def _best_defence(results: Results) -> str:
    """A heuristic may win only because the plain optimal observer lacks some part."""
    fits = results.table("fits")
    optimal = fits[[Model.parse(name).rule.name == "optimal" for name in fits["model"]]]
    defender = best_model(optimal)
    if defender in ("optimal", best_model(fits)):
        return ""
    sums = results.table("against_best", model=defender)
    return f"The best model with the optimal rule is {defender}. {_duel(sums)}"


@by_task
def variability(results: Results) -> str:
    found: dict[str, list[str]] = {}
    for sums in _contrasts(results, ["equal"]):
        row = _by_cross_validation(sums)
        verdict = {row["baseline"]: "needed", row["model"]: "harmful", "": "not shown to be needed"}
        setting = f"{_setting(row['baseline'])} {_evidence(sums, row['baseline'])}"
        found.setdefault(verdict[row["favours"]], []).append(setting)
    return prose.sentences(
        *(f"Variable precision is {verdict} {listed(own)}." for verdict, own in found.items())
    )


@by_task
def other_parts(results: Results) -> str:
    baseline = results.table("fits")["model"].iloc[0]
    found: list[str] = []
    for sums in _contrasts(results, [part for part in PARTS if part != "equal"]):
        row = _by_cross_validation(sums)
        if row["baseline"] == baseline:
            effect = {row["model"]: "better", baseline: "worse", "": "about as well"}
            found.append(
                f"With {PARTS[row['change']]}, {'it' if found else baseline} predicts "
                f"{effect[row['favours']]} {_evidence(sums, row['model'])}."
            )
    return prose.sentences(*found)


def headline(results: Results) -> str:
    """The answers on the decision rule and on variable precision, for the abstract."""
    standings, needs = [], []
    for task in family(results.tables):
        own, where = results.about(task=task), "in joint fits" if task == "joint" else f"in {task}"
        if contrasts := _contrasts(own, list(RULES)):
            wins, losses = _score(contrasts)
            standings.append(f"{_STANDINGS[wins > 0, losses > 0]} {where}")
        needs += _contrasts(own, ["equal"])
    clauses = [f"the optimal rule was {listed(standings)}"] if standings else []
    if needs:
        often = prose.share(_score(needs)[0], len(needs))
        clauses.append(
            f"variable precision beat equal precision in {often} comparison{'s' * (len(needs) > 1)}"
        )
    size = results.table("fits")["model"].nunique()
    return f"In a cross-validation of {size} models, {prose.series(clauses)}." if clauses else ""


def _setting(name: str) -> str:
    model = Model.parse(name)
    parts = [PARTS.get(part.name, part.name) for part in model.options]
    parts += [f"the {model.rule.name} rule"] * (model.rule.name != "optimal")
    return f"with {' plus '.join(parts)}" if parts else "in the plain optimal observer"


def _contrasts(results: Results, changes: list[str]) -> list[pd.DataFrame]:
    """For each two models that differ by one of these changes, a row per criterion."""
    table = results.table("contrasts_pooled")
    pairs = table[table["change"].isin(changes)].groupby(["baseline", "model"], sort=False)
    return [sums for _, sums in pairs]


def _by_cross_validation(sums: pd.DataFrame) -> Row:
    (row,) = records(sums[sums["criterion"] == "cv_deviance"])
    return row


def _score(contrasts: list[pd.DataFrame]) -> tuple[int, int]:
    """How many of the contrasts the unchanged model wins, and how many it loses."""
    rows = [_by_cross_validation(sums) for sums in contrasts]
    wins, losses = (sum(r["favours"] == r[side] for r in rows) for side in ("baseline", "model"))
    return wins, losses


def _duel(sums: pd.DataFrame) -> str:
    row = _by_cross_validation(sums)
    winner, loser = (row["model"], row["baseline"])[:: 1 if row["sum"] >= 0 else -1]
    verb = "beats" if row["favours"] else "is not clearly better than"
    return f"The model {winner} {verb} {loser} {_evidence(sums, winner)}."


def _evidence(sums: pd.DataFrame, model: str) -> str:
    """This model's lead by cross-validation, and wherever AIC or BIC concludes otherwise."""
    row = _by_cross_validation(sums)
    if model == row["baseline"]:
        row = {**row, "sum": -row["sum"], "low": -row["high"], "high": -row["low"]}
    dissent: dict[str, list[str]] = {}
    for other in records(sums):
        if other["favours"] != row["favours"]:
            dissent.setdefault(other["favours"], []).append(other["criterion"].upper())
    remarks = "".join(
        f"; {listed(criteria)} favour{'s' * (len(criteria) == 1)} {favoured or 'neither'}"
        for favoured, criteria in dissent.items()
    )
    # All in one piece, it would be too long for the end of a line.
    lead = prose.interval(row).replace(NO_BREAK, " ", 1)
    return f"({prose.equals('Δ', lead)}{remarks})"
