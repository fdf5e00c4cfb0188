"""Chains: starting, continuing and storing them. Draws depend on the seed and the number alone."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any
from uuid import UUID

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config
from tqdm import tqdm

from searchfit.engines.threads import one_thread
from searchfit.errors import InputError
from searchfit.files import PathLike, replacing
from searchfit.geometry import Floats
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.moves import Sampler, State

FIRST_DRAWS = 500
FEWEST_DRAWS = 20
WARM_UP = (25, 50, 75, 150)
"""The sweeps of each stage of tuning."""
FORMAT_VERSION = 2

_SWEEPS_PER_REPORT = 100
_DRAWN = ("values", "coefficients", "precision")


@dataclass(frozen=True)
class Chain:
    fingerprint: str
    """Of the hierarchy that it samples."""
    seed: int
    number: int
    rng: np.random.Generator
    state: State | None = None
    stages: int = 0
    """How many stages of warm-up are done."""
    draws: dict[str, Floats] | None = None
    """The state's values, coefficients and precision after each later sweep."""

    @classmethod
    def new(cls, hierarchy: Hierarchy, seed: int, number: int) -> "Chain":
        seed, number = whole_number("seed", seed, 0), whole_number("chain", number, 0)
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(number,)))
        return cls(hierarchy.fingerprint, seed, number, rng)

    @property
    def n_draws(self) -> int:
        return len(self.draws["values"]) if self.draws else 0

    def save(self, path: PathLike) -> None:
        """Write all that continuing needs, as NumPy's `.npz`."""
        record = {name: getattr(self, name) for name in ("fingerprint", "seed", "number", "stages")}
        record |= {"format_version": FORMAT_VERSION, "rng": self.rng.bit_generator.state}
        arrays: dict[str, Any] = {
            f"state_{name}": value for name, value in vars(self.state).items()
        }
        arrays.update(self.draws or {})
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, record=json.dumps(record), **arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Chain":
        try:
            with np.load(path) as stored:
                record, rng = json.loads(stored["record"].item()), np.random.default_rng()
                if (version := record.pop("format_version")) != FORMAT_VERSION:
                    raise ValueError(f"its format is {version}, not {FORMAT_VERSION}")
                rng.bit_generator.state = record.pop("rng")
                state = State(**{each.name: stored[f"state_{each.name}"] for each in fields(State)})
                draws = {name: stored[name] for name in _DRAWN}
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} cannot be read as a chain: {error}. Sample again.") from error
        return cls(**record, rng=rng, state=state, draws=draws)


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}; give a whole number of at least {least}.")
    return int(value)


def run_chain(hierarchy: Hierarchy, *, seed: int, number: int, draws: int = FIRST_DRAWS) -> Chain:
    """Warm up and run one chain in this process. `gather` takes it, or the file that it saves."""
    draws = whole_number("draws", draws, FEWEST_DRAWS)
    return continued(hierarchy, [Chain.new(hierarchy, seed, number)], draws)[0]


def continued(
    hierarchy: Hierarchy,
    chains: Sequence[Chain],
    draws: int,
    cores: int | None = 1,
    bar: tqdm | None = None,
) -> list[Chain]:
    """The chains, each with at least this many draws."""
    chains = list(chains)
    plans = [list(_sweeps_left(chain, draws)) for chain in chains]
    if bar is not None:
        bar.total = bar.n + sum(map(sum, plans))
        bar.refresh()
    parts = [[chain.draws] if chain.draws else [] for chain in chains]
    workers = min(cores or cpu_count(), len(chains))
    advance = _advance if workers == 1 else _advance_in_worker
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(workers, return_as="generator", max_nbytes=None, batch_size=1)
    with parallel:
        while due := {at: plan.pop(0) for at, plan in enumerate(plans) if plan}:
            jobs = [
                delayed(advance)(hierarchy, replace(chains[at], draws=None), sweeps)
                for at, sweeps in due.items()
            ]
            for at, chain in zip(due, parallel(jobs), strict=True):
                chains[at] = chain
                if chain.draws:
                    parts[at].append(chain.draws)
                if bar is not None:
                    bar.update(due[at])
    return [
        replace(chain, draws={name: np.concatenate([p[name] for p in own]) for name in _DRAWN})
        for chain, own in zip(chains, parts, strict=True)
    ]


def _sweeps_left(chain: Chain, draws: int) -> Iterator[int]:
    yield from WARM_UP[chain.stages :]
    for done in range(chain.n_draws, draws, _SWEEPS_PER_REPORT):
        yield min(_SWEEPS_PER_REPORT, draws - done)


def _advance(hierarchy: Hierarchy, chain: Chain, sweeps: int) -> Chain:
    """The chain after its next stage of warm-up, or with only its next draws."""
    rng, state = deepcopy((chain.rng, chain.state))
    with one_thread():
        state = state or State.first(hierarchy, rng)
        sampler = Sampler(hierarchy, state, rng)
        if chain.stages < len(WARM_UP):
            sampler.tune(sweeps)
            return replace(chain, rng=rng, state=state, stages=chain.stages + 1)
        draws = {name: np.empty((sweeps, *getattr(state, name).shape)) for name in _DRAWN}
        for sweep in range(sweeps):
            sampler.sweep()
            for name, drawn in draws.items():
                drawn[sweep] = getattr(state, name)
    return replace(chain, rng=rng, state=state, draws=draws)


_prepared: dict[UUID, Hierarchy] = {}


def _advance_in_worker(hierarchy: Hierarchy, chain: Chain, sweeps: int) -> Chain:
    """Each job brings a copy of the hierarchy. Only the first one's likelihoods are prepared."""
    if hierarchy.token not in _prepared:
        _prepared.clear()
        _prepared[hierarchy.token] = hierarchy
    return _advance(_prepared[hierarchy.token], chain, sweeps)
