"""What the target `posterior` adds to a study's documents."""

from functools import partial
from pathlib import Path

from scipy.special import bdtr

from searchfit.analyses import draft
from searchfit.analyses.posterior.figures import figures
from searchfit.analyses.posterior.results import (
    NOT_CONVERGED,
    is_credible,
    marked,
    models,
    sentence,
)
from searchfit.analyses.results import Results
from searchfit.analyses.wording import beyond_family, finding, quantity, size
from searchfit.documents import prose
from searchfit.documents.parts import (
    Cell,
    Document,
    Figure,
    Section,
    Table,
    fixed,
    ref,
    tabulated,
)
from searchfit.documents.prose import Row, capitalised, number, records, rounded

_MOST_IN_THE_HEADLINE = 3
_CLEAR_ERRORS = 2


def document(results: Results, sampled: Results) -> Document:
    return draft.document(results, further=[section(sampled)], further_methods=[methods(sampled)])


def methods(results: Results) -> Section:
    paragraphs, runs = [], results.table("runs")
    for _, alike in runs.groupby(["formulas", "note"], sort=False):
        run, fitted = records(alike)[0], results.models(alike["model"])
        formulas = [f"“{text}”" for text in run["formulas"].splitlines()]
        effects = f", with {prose.listed(formulas)}," if formulas else ""
        paragraphs.append(
            prose.sentences(
                f"We fitted {fitted}{effects} to all {run['n_subjects']} "
                f"subjects at once, by {run['chains']} chains with the seed {run['seed']}.",
                run["note"],
            )
        )
    return Section(
        "hierarchical-methods",
        "Hierarchical fits",
        paragraphs,
        flags={"posterior/rivals": len(models(results)) > 1},
        written=Path(__file__).with_name("latex") / "posterior.tex",
    )


def section(results: Results) -> Section:
    first = results.about(model=models(results)[0])
    summary, priors = _summary(results), _priors(results)
    convergence = [_convergence(results.about(model=model)) for model in models(results)]
    traces = prose.listed(map(ref, _figures(first, "trace")))
    estimates = Section(
        "posterior/estimates",
        "Estimates",
        [
            prose.sentences(*convergence),
            prose.sentences(*(sentence(_finding(e, first), first) for e in first.rows("effects"))),
            f"{ref(summary)} gives the population’s values under the priors of {ref(priors)}, "
            f"{prose.listed(map(ref, _figures(first, 'forest')))} each subject’s, and {traces} "
            "the chains.",
        ],
        figures=[*_figures(first, "forest"), *_figures(first, "trace")],
        tables=[summary, priors],
        values=results.values("summary", ["model", "name"]),
    )
    checks = Section(
        "posterior/checks",
        "Predictions",
        [_predictions(first), _verdict(results)],
        figures=_figures(first, "predictive"),
        tables=[_comparison(results)],
    )
    others = [each for m in models(results)[1:] for each in _figures(results.about(model=m))]
    rivals = Section("posterior/rivals", "The other models", figures=others)
    return Section(
        "posterior",
        "A hierarchical fit of all subjects",
        headline=_headline(first),
        subsections=[estimates, checks, rivals],
    )


def _figures(results: Results, kind: str = "") -> list[Figure]:
    return [results.figure(entry) for entry in figures(results) if kind in ("", entry.kind)]


def _finding(effect: Row, results: Results) -> str:
    what = quantity(effect["parameter"], results.design)
    clause = finding(effect, what, is_clear=is_credible(effect), hedge="credibly")
    clause += beyond_family(effect, results.rows("effects"), results.design)
    return f"{clause} ({size(effect)})"


def _headline(results: Results) -> str:
    effects = results.rows("effects")
    told = ([each for each in effects if is_credible(each)] or effects)[:_MOST_IN_THE_HEADLINE]
    clauses = [_finding(each, results) for each in told]
    if clauses:
        clauses[0] = f"in a hierarchical fit, {clauses[0]}"
    return prose.sentences(*(sentence(clause, results) for clause in clauses))


def _convergence(results: Results) -> str:
    (run,) = results.rows("runs")
    state = (
        f"after {number(run['draws'])} draws each, the largest R-hat was {number(run['r_hat'], 3)} "
        f"and the least effective sample size {number(run['ess'])}"
    )
    chains = f"The chains of {results.model(run['model'])}"
    if run["converged"]:
        return f"{chains} converged: {state}."
    return (
        f"{chains} have NOT converged: {state}. Its estimates must not be reported. Raise "
        "posterior.max_draws, or simplify the model."
    )


def _predictions(results: Results) -> str:
    cells = results.table("predictive")
    inside = cells["observed"].between(cells["lower"], cells["upper"]).sum()
    miss = (cells["observed"] - cells["mean"]).abs().max()
    found = sentence(
        f"observed accuracy lay in the predicted 95% range in {prose.share(inside, len(cells))} "
        f"cells of the design, and at most {number(miss, 3)} from the prediction "
        f"({ref(_figures(results, 'predictive')[0])})",
        results,
    )
    misfit = "The model thus misses part of the pattern, and its intervals do not allow for that."
    is_poor = bdtr(inside, len(cells), 0.95) < prose.SIGNIFICANCE
    return prose.sentences(found, misfit if is_poor else "")


def _verdict(results: Results) -> str:
    ranked = records(results.table("comparison"))
    if not ranked:
        return ""
    best, second = ranked[:2]
    error = max(second["se"], second["se_subjects"])
    clear = "more" if -second["difference"] > _CLEAR_ERRORS * error else "less"
    lead = (
        f"{results.model(best['model'])} predicted left-out trials best, "
        f"{number(-second['difference'], 1)} ahead of {results.model(second['model'])} in log "
        f"probability, which is {clear} than twice the standard error of {number(error, 1)} "
        f"({ref('table/posterior-comparison')})"
    )
    doubtful = max(row["n_doubtful"] for row in ranked)
    caution = f"The approximation was unreliable for up to {prose.counted(doubtful, 'trial')}."
    return prose.sentences(sentence(lead, results), caution if doubtful else "")


def _heading(results: Results, row: Row) -> str:
    name = capitalised(results.model(row["model"]))
    return name if row["converged"] else f"{name} ({NOT_CONVERGED})"


def _summary(results: Results) -> Table:
    def estimate(row: Row) -> str:
        return prose.bracketed(*(rounded(row[name]) for name in ("mean", "lower", "upper")))

    return tabulated(
        "posterior",
        marked("The population’s values", results),
        "Posterior means with 95% credible intervals. A parameter is the median subject’s, in "
        "natural units; J2 is mean precision at set size 2. Effects, which have a colon, and "
        "spreads over subjects (sd) are in natural logarithms, or in logits for a probability. ESS "
        "is the lesser of the bulk and tail effective sample sizes.",
        results.table("summary"),
        stubs={"Name": "name"},
        values={"Estimate": estimate, "R-hat": fixed("r_hat", 3), "ESS": fixed("ess")},
        heading=partial(_heading, results),
    )


def _priors(results: Results) -> Table:
    def end(name: str) -> Cell:
        return lambda row: prose.setting(float(f"{row[name]:.3g}"))

    return tabulated(
        "priors",
        "Priors of the hierarchical fits",
        "Each range holds 95% of the prior. Parameters are in natural units; effects and spreads "
        "(sd) are in natural logarithms, or in logits for a probability.",
        results.table("priors"),
        stubs={"Name": "name"},
        values={"From": end("lower"), "To": end("upper")},
        heading=lambda row: capitalised(results.model(row["model"])),
    )


def _comparison(results: Results) -> Table:
    names = {"Log prob.": "elpd_loo", "Parameters": "p_loo", "Difference": "difference"}
    names |= {"SE, trials": "se", "SE, subjects": "se_subjects"}
    return tabulated(
        "posterior-comparison",
        marked("Prediction of left-out trials", results),
        "The log probability of each trial given all others (PSIS-LOO), summed; the effective "
        "number of parameters; the difference from the best model, with its standard error over "
        "trials and over subjects; and the trials whose Pareto 𝑘 exceeds 0.7.",
        results.table("comparison"),
        stubs={"Model": partial(_heading, results)},
        values={head: fixed(name, 1) for head, name in names.items()} | {"Doubtful": "n_doubtful"},
    )
