"""The methods of a lab's own rules, and of likelihoods that are estimated from draws."""

import pandas as pd

from searchfit.analyses.results import Results
from searchfit.documents.prose import number, sentences, setting
from searchfit.observer.model import Model
from searchfit.observer.plugins import OwnRule


def rules(results: Results) -> list[tuple[str, str]]:
    """A heading and a paragraph for each of the study's own rules, from its docstring."""
    used = dict.fromkeys(Model.parse(name).rule for name in results.design.models)
    return [_described(rule) for rule in used if isinstance(rule, OwnRule)]


def _described(rule: OwnRule) -> tuple[str, str]:
    source = f"the file {rule.file.path.name}" if rule.file else "our own code"
    text = sentences(" ".join(rule.text.split()), f"The rule is defined in {source}.")
    return f"The decision rule {rule.name}", text


def _errors(results: Results) -> pd.Series:
    fits = results.table("fits")
    return fits.get("log_likelihood_error", pd.Series(0.0, fits.index))


def flags(results: Results) -> dict[str, bool]:
    return {"integrated": bool(results.design.models and (_errors(results) == 0).any())}


def estimated(results: Results) -> list[str]:
    """A paragraph on the general engine and its search, if any fit used them."""
    errors = _errors(results)
    models = results.table("fits").loc[errors > 0, "model"].unique()
    if not len(models):
        return []
    from searchfit.engines.general.engine import full_draws  # Slow to import.

    draws = sorted({full_draws(size) for size in results.design.set_sizes()})
    count = number(draws[0])
    if len(draws) > 1:
        count += f" to {number(draws[-1])}"
    return [
        f"For {results.models(models)}, we estimated the probability of each response "
        f"by applying the decision rule to {count} quasi-random draws of the precisions and "
        "measurements, from a scrambled Sobol’ sequence. The draws are the same at every "
        "evaluation, so the estimate is repeatable. By the disagreement between blocks of draws, "
        "the standard error of a fit’s log-likelihood was at most "
        f"{setting(float(f'{errors.max():.2g}'))}. These models were fitted by Fisher scoring from "
        "several starts, with a growing share of the draws; the reported log-likelihood uses all."
    ]
