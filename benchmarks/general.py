"""The general engine: its accuracy, its speed at equal error, and the cost and quality of its fits.

    python benchmarks/general.py accuracy [--cases 100] [--draws 400000]
    python benchmarks/general.py exact [--cases 100]
    python benchmarks/general.py speed
    python benchmarks/general.py ratios [--trials 800]
    python benchmarks/general.py fits [--design shared] [--subjects 15]
    python benchmarks/general.py optima [--cases 12]

`accuracy` sets it against plain simulation, in a random design with random parameters from the
default bounds; `beyond_noise` is the error less three of the simulation's standard errors. `exact`
sets it against the exact engine, on many more trials. Both exit with 1 past 0.005. `speed` finds
the time that plain simulation of a lab's rule needs for the same error. `ratios` tells how many
times faster one evaluation is than the paper's, which simulates 1,200 draws per trial. `fits` times
fits of 1,400 trials in units of the same. `optima` gives how far its fits end below those of the
exact engine, by the exact likelihood. All times are CPU times.
"""

import argparse
import sys
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import searchfit as sf
from searchfit.engines.general.engine import General
from searchfit.engines.sampled import SampledLikelihood
from searchfit.fitting.rough import SEARCH_DRAWS
from searchfit.fitting.surface import whole_axis
from searchfit.geometry import RADIANS_PER_DEGREE
from searchfit.observer.displays import scenes
from searchfit.observer.generative import response_frequencies
from searchfit.observer.model import Model
from searchfit.observer.rules import RULES

TOLERANCE = 0.005
PARTS = ["", "", "+noise", "+lapse", "+equal", "+oblique", "+equal+oblique", "+noise+equal"]
DESIGNS = {
    "shared": {"task": "detection", "distractors": "shared"},
    "known": {"task": "detection", "distractors": "known"},
    "shared-localization": {"task": "localization", "distractors": "shared"},
    "categorization": {"task": "categorization", "distractors": "shared", "spread": 10},
    "independent-categorization": {"task": "categorization", "distractors": "independent"},
    "odd-one-out": {"task": "localization", "distractors": "shared", "odd": True},
    "odd-detection": {"task": "detection", "distractors": "shared", "odd": True},
    "known-categorization": {"task": "categorization", "distractors": "known"},
}
DESIGNS |= {f"linear-{name}": design | {"linear": True} for name, design in DESIGNS.items()}
DESIGNS["linear-independent"] = {"task": "detection", "distractors": "independent", "linear": True}


def displays(
    rng: np.random.Generator,
    sizes: list[int],
    count: int,
    task: str,
    distractors: str,
    spread: float = 0,
    odd: bool = False,
    linear: bool = False,
) -> pd.DataFrame:
    """`count` simulated displays of each set size. `spread` is the distractors' concentration."""
    size, slots = np.repeat(sizes, count), np.arange(1, max(sizes) + 1)

    def angles(kappa: float, columns: int) -> np.ndarray:
        drawn = np.degrees(rng.vonmises(0, kappa, (len(size), columns))) / 2
        if not linear:
            return drawn
        return drawn.clip(-45, 45) if kappa else drawn / 2

    items = angles(spread, len(slots) if distractors == "independent" else 1)
    if distractors == "known":
        items[:] = rng.uniform(5, 30)
    # On a line, a concentration is one over a variance in the feature's own unit.
    unit, categorizes = RADIANS_PER_DEGREE**2 if linear else 1, task == "categorization"
    target = angles(10 * categorizes, 1) * (odd or categorizes)
    present = (np.arange(len(size)) % 2 == 0) | (task != "detection")
    location = np.where(present, rng.integers(1, size + 1), np.nan)
    shown = np.where(slots == location[:, None], target, items)
    table = pd.DataFrame(np.where(slots <= size[:, None], shown, np.nan))
    table.columns = [f"stim_{slot}_deg" for slot in slots]
    table = table.assign(
        subject="1",
        task=task,
        target_deg=np.nan if odd else target[:, 0],
        target_location=location,
        target_present=present.astype(int),
        distractors=distractors,
        distractor_kappa=spread * unit,
    )
    if linear:
        table = table.assign(feature_scale="linear", feature_min=-45, feature_max=45)
    if distractors == "known":
        table["distractor_deg"] = items[:, 0]
    return table.assign(reference_deg=0, target_kappa=10 * unit) if categorizes else table


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    started = time.process_time()
    return work(*arguments, **options), time.process_time() - started


def random_case(seed: int, design: dict, count: int) -> tuple[pd.DataFrame, str, dict, dict]:
    rng = np.random.default_rng(seed)
    fewest = 3 if design["task"] == "localization" else 1 + design.get("odd", False)
    size = int(rng.choice([1, 2, 3, 4, 6, 8, 12][fewest - 1 :]))
    shown = sf.check_trials(displays(rng, [size], count, **design), responses=False)
    rules = [e for e in RULES.values() if not e.has_times and not Model(e).refusal(scenes(shown))]
    model = rng.choice(["optimal", *(rule.name for rule in rules)]) + rng.choice(PARTS)
    if design.get("linear"):
        model = model.replace("+oblique", "")
    params = {}
    for each in Model.parse(model).parameters([size], [design["task"]]):
        params[each.name] = whole_axis(each).value(rng.uniform(*whole_axis(each).limits))
    about = {"seed": seed, "size": size, "model": model, "params": np.round([*params.values()], 2)}
    return sf.simulate(shown, model, params, seed=seed), model, params, about


def accuracy(options: argparse.Namespace) -> bool:
    rows = []
    for seed in range(options.cases):
        design = list(DESIGNS)[seed % len(DESIGNS)]
        trials, model, params, about = random_case(seed, DESIGNS[design], count=2)
        found = sf.Likelihood(trials, model).response_probabilities(params)
        plain = response_frequencies(trials, model, params, draws=options.draws, seed=seed)
        errors = np.abs(found - plain)
        beyond = errors - 3 * np.sqrt(plain * (1 - plain) / options.draws)
        rows.append(about | {"design": design, "error": errors.max(), "beyond_noise": beyond.max()})
    table = pd.DataFrame(rows)
    print(table.nlargest(8, "error").to_string(index=False))
    return table["beyond_noise"].max() < TOLERANCE


def exact(options: argparse.Namespace) -> bool:
    rows = []
    for seed in range(options.cases):
        design = {"task": ("detection", "localization")[seed % 2], "distractors": "independent"}
        trials, model, params, about = random_case(seed, design, count=40)
        general = sf.Likelihood(trials, model, engine=General)
        found = general.response_probabilities(params)
        error = np.abs(found - sf.Likelihood(trials, model).response_probabilities(params)).max()
        rows.append(about | {"error": error, "reported": general.error(params).probability})
    table = pd.DataFrame(rows)
    print(table.nlargest(8, "error").to_string(index=False))
    return table["error"].max() < TOLERANCE


def speed(options: argparse.Namespace) -> bool:
    """The rule is the max_d observer's, so that the exact engine gives the truth."""
    from scipy.special import i0e

    @sf.rule("detection", bounds={"criterion": (0.01, 100)})
    def own(x, kappa, criterion):
        return (kappa * (np.cos(x) - 1) - np.log(i0e(kappa))).max(axis=-1) - np.log(criterion)

    params, gains = {"J": 9.0, "tau": 12.0, "criterion": 2.5}, []
    for size in (1, 2, 4, 8):
        shown = displays(np.random.default_rng(size), [size], 100, "detection", "independent")
        trials = sf.simulate(shown, "max_d+constant", params, seed=0)
        truth = sf.Likelihood(trials, "max_d+constant").probabilities(params)
        sf.Likelihood(trials.head(1), "own+constant")(params)
        found, seconds = timed(sf.Likelihood(trials, "own+constant").probabilities, params)
        draws = np.mean(truth * (1 - truth)) / np.mean((found - truth) ** 2)
        plain = timed(SampledLikelihood(trials, "own+constant", draws=2400), params)[1] / 2400
        gains.append(plain * draws / seconds)
        print(f"{size} items: the error of {draws:,.0f} plain draws, {gains[-1]:.0f} times faster")

    trials = sf.example_trials().query("subject == '1' and task == 'detection'")
    model, params = "optimal+constant+equal+oblique", {"J": 20, "beta": 1, "p_present": 0.5}
    sf.Likelihood(trials, model)(params)
    tables = timed(sf.Likelihood(trials, model), params | {"J": 21})[1]
    draws = timed(sf.Likelihood(trials, model, engine=General), params)[1]
    print(f"+equal+oblique takes {draws / tables:.0f} times as long as by the exact engine")
    return min(gains) >= 10


def subject(
    seed: int, design: dict, model: str, count: int = 1400
) -> tuple[pd.DataFrame, dict[str, float]]:
    rng = np.random.default_rng(seed)
    sizes = [3, 4, 6, 8] if design["task"] == "localization" or design.get("odd") else [1, 2, 4, 8]
    mean = np.exp(rng.normal(4, 0.6))
    params = {f"J{size}": mean * size**-0.8 for size in sizes} | {
        "tau": np.exp(rng.normal(3, 1)),
        "p_above" if design["task"] == "categorization" else "p_present": rng.normal(0.51, 0.03),
    }
    shown = displays(rng, sizes, count // len(sizes), **design)
    return sf.simulate(shown, model, params, seed=seed), params


def ratios(options: argparse.Namespace) -> bool:
    rows = []
    for name, design in DESIGNS.items():
        trials, params = subject(0, design, "optimal", options.trials)
        likelihood = sf.Likelihood(trials, "optimal")
        paper = timed(SampledLikelihood(trials, "optimal"), params)[1]
        searching = likelihood.with_draws(SEARCH_DRAWS)
        searching(params | {"tau": 1})
        times = {"full": timed(likelihood, params)[1], "in_a_search": timed(searching, params)[1]}
        rows.append({"design": name, **{key: paper / each for key, each in times.items()}})
    print(pd.DataFrame(rows).round(1).to_string(index=False))
    return True


def fits(options: argparse.Namespace) -> bool:
    rows = []
    for seed in range(options.subjects):
        trials, params = subject(seed, DESIGNS[options.design], "optimal")
        paper = timed(SampledLikelihood(trials, "optimal"), params)[1]
        fit, seconds = timed(sf.fit, trials, "optimal")
        gain = fit.log_likelihood - sf.Likelihood(trials, "optimal")(params)
        rows.append({"paper_s": paper, "fit_s": seconds, "above_truth": gain, **fit.error})
    table = pd.DataFrame(rows)
    cost = table["fit_s"].sum() / table["paper_s"].sum()
    print(f"{table.round(4)}\n{options.design}: a fit costs {cost:.1f} of the paper's evaluations")
    return cost <= 5


def optima(options: argparse.Namespace) -> bool:
    losses = []
    for seed in range(options.cases):
        task = ("detection", "detection", "localization")[seed % 3]
        model = ("optimal", "optimal+noise", "max_d+lapse", "optimal+power")[seed % 4]
        trials, _ = subject(seed, {"task": task, "distractors": "independent"}, "optimal")
        with patch("searchfit.engines.likelihood.ENGINES", [General]):
            rough = sf.fit(trials, model)
        best = sf.fit(trials, model).log_likelihood
        losses.append(best - sf.Likelihood(trials, model)(rough.params))
        print(f"{task}, {model}: {losses[-1]:.2f} below the optimum", flush=True)
    print(f"Median {np.median(losses):.2f}, most {max(losses):.2f}")
    return True


if __name__ == "__main__":
    measures = {each.__name__: each for each in (accuracy, exact, speed, ratios, fits, optima)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--draws", type=int, default=400_000)
    parser.add_argument("--design", choices=DESIGNS, default="shared")
    parser.add_argument("--subjects", type=int, default=15)
    parser.add_argument("--trials", type=int, default=800)
    given = parser.parse_args()
    sys.exit(0 if measures[given.measure](given) else 1)
