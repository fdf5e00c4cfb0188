"""Sampling a hierarchical model until it has converged."""

import math
from collections.abc import Iterable

import pandas as pd
from tqdm.auto import tqdm

from searchfit.engines.floor import PROBABILITY_FLOOR
from searchfit.errors import InputError
from searchfit.files import PathLike
from searchfit.observer.effects import Formulas
from searchfit.observer.model import Model
from searchfit.observer.parameters import Bounds, Params
from searchfit.posterior.chains import FEWEST_DRAWS, FIRST_DRAWS, Chain, continued, whole_number
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.priors import GivenPriors
from searchfit.posterior.result import Posterior
from searchfit.trials.findings import AsMeant

CHAINS = 4
MOST_DRAWS = 10_000
_GROWTH = 1.3


def sample(
    trials: pd.DataFrame,
    model: str | Model,
    *,
    formulas: Formulas = (),
    fixed: Params | None = None,
    bounds: Bounds | None = None,
    priors: GivenPriors | None = None,
    pool_conditions: bool = False,
    probability_floor: float = PROBABILITY_FLOOR,
    as_meant: AsMeant = (),
    seed: int = 0,
    chains: int = CHAINS,
    draws: int = FIRST_DRAWS,
    max_draws: int = MOST_DRAWS,
    cores: int | None = None,
    progress: bool | None = None,
) -> Posterior:
    """Fit all subjects at once, as draws from a normal population with a full covariance.

    Every parameter and every within-subject effect varies over subjects. Terms that are constant
    within subjects, such as age, are the population's, and are centred on the subjects' mean.

    Args:
        trials: A trial table of two or more subjects, told apart by `experiment` and `subject`.
        model: The model's name, such as `optimal+lapse`.
        formulas: Such as `["J ~ cue * group"]`. If the trials have conditions and no formula
            names them, every parameter gets an effect of `condition`.
        fixed: Values that hold for every subject, named as in `fit`.
        bounds: Ranges that every subject stays in, named as in `fit`. By default, only the
            widest in which the likelihood can be evaluated.
        priors: Ranges that hold 95% of a prior, in the units of `summary`, as in
            `{"J": (1, 100), "J:cue": (-1, 1), "sd(J)": 2}`. A spread takes its upper end alone.
        pool_conditions: True lets conditions that no formula names share all parameters.
        probability_floor: The least probability that any response is given.
        as_meant: The names of findings that would stop the fit, but are as meant.
        seed: Fixes the draws, whatever the number of cores.
        chains: How many, at least two.
        draws: How many each chain takes before convergence is first checked.
        max_draws: The most that a chain takes. The result then says that it has not converged.
        cores: How many chains run at once. By default, as many as there are cores.
        progress: Whether to show a progress bar. By default, in a terminal or a notebook.

    Returns:
        The draws and their summaries.

    Raises:
        InputError: If `fit` would refuse the trials, or an argument cannot be used.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> posterior = sf.sample(trials, "optimal", fixed={"tau": 10}, seed=1, cores=1)
        >>> posterior.summary["name"].tolist(), posterior.converged
        (['J4', 'sd(J4)'], True)
    """
    hierarchy = Hierarchy(
        trials,
        model,
        formulas=formulas,
        fixed=fixed,
        bounds=bounds,
        priors=priors,
        pool_conditions=pool_conditions,
        probability_floor=probability_floor,
        as_meant=as_meant,
    )
    new = [
        Chain.new(hierarchy, seed, number) for number in range(whole_number("chains", chains, 2))
    ]
    return gather(hierarchy, new, draws=draws, max_draws=max_draws, cores=cores, progress=progress)


def gather(
    hierarchy: Hierarchy,
    chains: Iterable[Chain | PathLike],
    *,
    draws: int = FIRST_DRAWS,
    max_draws: int = MOST_DRAWS,
    cores: int | None = 1,
    progress: bool | None = False,
) -> Posterior:
    """The posterior from these chains or their files, which are continued until they converge.

    Chains 0, 1, ... of `run_chain` give just what `sample` gives with their seed.
    """
    loaded = _checked(hierarchy, [c if isinstance(c, Chain) else Chain.load(c) for c in chains])
    max_draws = whole_number("max_draws", max_draws, FEWEST_DRAWS)
    draws = min(whole_number("draws", draws, FEWEST_DRAWS), max_draws)
    draws = max(draws, *(chain.n_draws for chain in loaded))
    cores = None if cores is None else whole_number("cores", cores, 1)
    hidden = None if progress is None else not progress
    with tqdm(desc="Sampling", unit="sweep", leave=False, disable=hidden) as bar:
        while True:
            loaded = continued(hierarchy, loaded, draws, cores, bar)
            posterior = Posterior(hierarchy, loaded)
            if posterior.converged or draws >= max_draws:
                return posterior
            bar.set_postfix_str(f"R-hat {posterior.r_hat:.3f}, ESS {posterior.ess:.0f}")
            draws = min(100 * math.ceil(draws * _GROWTH / 100), max_draws)


def _checked(hierarchy: Hierarchy, chains: list[Chain]) -> list[Chain]:
    if any(chain.fingerprint != hierarchy.fingerprint for chain in chains):
        raise InputError("A chain was run with other trials or settings than these. Run it again.")
    by_name = {(chain.seed, chain.number): chain for chain in chains}
    if len(by_name) < max(len(chains), 2) or len({chain.seed for chain in chains}) > 1:
        raise InputError("Give two or more chains, of one seed and with different numbers.")
    return [by_name[name] for name in sorted(by_name)]
