"""Whether the study's own displays can reveal known parameters, and a known model."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from searchfit.errors import InputError, unknown_name
from searchfit.fitting.exact import refit
from searchfit.fitting.result import Fit, fits_table
from searchfit.inference.checks import check_count, generator
from searchfit.inference.family import options_of
from searchfit.inference.fitted import in_order, labels, listed_fits
from searchfit.observer.generative import simulate
from searchfit.observer.model import Model, check_comparable
from searchfit.stats.predictions import fitted_trials
from searchfit.trials.table import check_trials

CRITERIA = ("aic", "bic")
MOST_SIMULATIONS = 100_000


def recover_parameters(
    trials: pd.DataFrame,
    fits: Fit | Iterable[Fit],
    *,
    simulations: int = 20,
    seed: int = 0,
    thorough: bool = True,
) -> pd.DataFrame:
    """Let fitted observers answer their own displays, and fit those answers afresh.

    Args:
        trials: The trials that were fitted.
        fits: One fit or several, each of one subject in one condition.
        simulations: How often each model is simulated in each task, taking its subjects in turn.
        seed: Fixes the simulations.
        thorough: As for `fit`.

    Returns:
        A table of the new fits, with each parameter's true value as `true_<name>`.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'localization'")
        >>> fit = sf.fit(mine, "optimal")
        >>> table = sf.recover_parameters(mine, fit, simulations=2)
        >>> table["true_J2"].tolist() == [fit.params["J2"]] * 2
        True
    """
    refits, truths = [], []
    for number, truth, answered in _simulated(trials, listed_fits(fits), simulations, seed):
        refits += refit(answered, options_of([truth], thorough))
        true = {
            f"true_{name}": value
            for name, value in truth.params.items()
            if name not in truth.no_effect
        }
        truths.append({"simulation": number, **true})
    return fits_table(refits).join(pd.DataFrame(truths))


def confusion_matrix(
    trials: pd.DataFrame,
    fits: Iterable[Fit],
    *,
    simulations: int = 20,
    seed: int = 0,
    thorough: bool = True,
    true_model: str | None = None,
) -> pd.DataFrame:
    """How often AIC and BIC choose each model, when each fitted model in turn gave the answers.

    Args:
        trials: The trials that were fitted.
        fits: Fits of two or more models to each subject's trials.
        simulations: How often each model is simulated in each task, taking its subjects in turn.
        seed: Fixes the simulations.
        thorough: As for `fit`.
        true_model: Limits the work to this model's rows.

    Returns:
        A row per task, criterion, true and chosen model, with the `count` and the `share` of the
        true model's simulations.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'localization'")
        >>> fits = sf.fit_models(mine, ["optimal", "optimal+equal"])
        >>> table = sf.confusion_matrix(mine, fits, simulations=2)
        >>> table.query("criterion == 'aic'").groupby("true_model")["count"].sum().to_dict()
        {'optimal': 2, 'optimal+equal': 2}
    """
    fits = truths = listed_fits(fits)
    check_comparable(each.model for each in fits)
    if true_model is not None:
        truths = [each for each in fits if each.model == Model.parse(true_model).name]
        if not truths:
            raise unknown_name("fit of", true_model, list({each.model: 0 for each in fits}))
    rows = []
    for _, truth, answered in _simulated(trials, truths, simulations, seed):
        rivals = [each for each in fits if labels(each) | {"model": truth.model} == labels(truth)]
        if len(rivals) < 2:
            raise InputError(
                f"Subject {truth.subject!r} has a {truth.task} fit of {truth.model} alone. "
                "Give fits of at least two models to each subject's trials."
            )
        refits = refit(answered, options_of(rivals, thorough), marked=False)
        for criterion in CRITERIA:
            chosen = refits[int(np.argmin([getattr(each, criterion) for each in refits]))]
            rows += [(truth.task, criterion, truth.model, e.model, e is chosen) for e in refits]
    keys = ["task", "criterion", "true_model", "chosen_model"]
    counts = pd.DataFrame(rows, columns=[*keys, "count"]).groupby(keys, sort=False).sum()
    return counts.assign(share=counts["count"] / simulations).reset_index()


def in_turn(count: int, simulations: int) -> list[int]:
    """Which of `count` observers each simulation takes. A few are spread evenly over them."""
    return [number * count // simulations for number in range(simulations)]


def _simulated(
    trials: pd.DataFrame, fits: Sequence[Fit], simulations: int, seed: int
) -> Iterator[tuple[int, Fit, pd.DataFrame]]:
    """Each simulation's number, its true observer, and the trials with that observer's answers."""
    check_count("simulations", simulations, 1, MOST_SIMULATIONS)
    trials = check_trials(trials)
    table = pd.DataFrame(map(labels, fits))
    displays = [own for _, own in fitted_trials(trials, table)]
    for positions in table.groupby(["task", "model"], sort=False).indices.values():
        for number, turn in enumerate(in_turn(len(positions), simulations), start=1):
            truth = fits[positions[turn]]
            own = in_order(displays[positions[turn]], truth.coding)
            stream = generator(seed, number, *f"{truth.task} {truth.model}".encode())
            drawn = int(stream.integers(2**63))
            answered = simulate(own, truth.model, truth.params, drawn, formulas=truth.coding)
            yield number, truth, answered
