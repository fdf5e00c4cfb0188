"""The engine for any decision variable: it counts the answers to fixed quasi-random draws."""

import math
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from searchfit.engines.general.choices import LARGEST, binary_chances, item_chances
from searchfit.engines.general.draws import Singles, deviates, noise
from searchfit.engines.general.one_angle import grid_for
from searchfit.engines.general.quick import QUICK
from searchfit.errors import InputError
from searchfit.geometry import Floats
from searchfit.observer.arithmetic import EXACT
from searchfit.observer.decisions import decision_variable
from searchfit.observer.displays import Displays, Integers, answered_displays
from searchfit.observer.effects import TrialParams, alike
from searchfit.observer.evidence import evidence
from searchfit.observer.model import Model
from searchfit.observer.parts import Observer, Pooling
from searchfit.observer.rules import Rule
from searchfit.observer.slips import after_slips, can_slip

# Draws per trial for 1, 2, 3 and more items, which keep standard errors near 0.001.
_DRAWS = (2**12, 2**14, 2**15, 2**15, 2**16)
# The draws come in blocks, whose disagreement tells the error.
_BLOCKS = 16
# So many measurements are held at once, and so many stay in the processor's cache.
_IN_MEMORY, _IN_CACHE = 2**20, 2**16
# A decision that single precision makes by less than this is made again in double precision. A
# search does so only for near ties, which arise among items without precision.
_CLOSE, _TIED = 0.002, 2e-4
# In a search, fewer distinct displays than this share out the draws of so many.
_FEWEST_DISPLAYS = 80
# The logarithm magnifies the error of a rare response. With enough draws to tell which those are,
# a search gives them so many times more.
_TELLING_DRAWS, _RARE, _FOR_RARE = 500, 0.03, 8
# A search's latest results, which serve again when only the lapse rate has changed.
_REMEMBERED = 12


def full_draws(n_items: int) -> int:
    return _DRAWS[min(n_items, len(_DRAWS)) - 1]


def draws_for_sampling(n_trials: int) -> int:
    """So many keep a log-likelihood about equally rough across its peak, whatever the trials."""
    return max(256, round(16 * math.sqrt(n_trials)))


class General:
    """Every trial meets the same draws, so its probability does not depend on other trials.

    A search can ask for fewer `draws` per trial. Trials then take different blocks of them, so that
    their errors cancel in the log-likelihood.
    """

    def __init__(
        self, trials: pd.DataFrame, model: Model, cells: Integers | int, draws: int | None = None
    ) -> None:
        self._model, self._draws = model, draws
        self.groups, responses = answered_displays(trials, cells, model.rule.columns)
        self._responses = [
            group.slots if group.task == "localization" else np.tile([0, 1], (len(group.rows), 1))
            for group in self.groups
        ]
        self._answers = [
            possible == own[:, None]
            for possible, own in zip(self._responses, responses, strict=True)
        ]
        self._distinct = [_distinct(group, _is_built_in(model)) for group in self.groups]
        self._grids = [grid_for(group) for group in self.groups]
        self._recent: list[list[tuple[list, Floats]]] = [[] for _ in self.groups]
        self._latest: dict[int, Floats] = {}

    @staticmethod
    def refusal(trials: pd.DataFrame, model: Model) -> str:
        if model.rule.pooling in get_args(Pooling):
            return ""
        return 'Its pooling must be "max" or "sum". Write any other with `searchfit.rule`.'

    def given(self, index: int, params: TrialParams) -> Floats:
        return self.every(index, params)[1][self._answers[index]]

    def every(self, index: int, params: TrialParams) -> tuple[Integers, Floats]:
        group = self.groups[index]
        parts = [
            (trials, self._model.observer(values, group.task, group.set_size))
            for trials, values in alike(params, len(group.rows))
        ]
        lapses = np.empty((len(group.rows), 1))
        for trials, observer in parts:
            lapses[trials], observer.lapse = observer.lapse, 0.0
        key, recent = [(trials.tobytes(), each) for trials, each in parts], self._recent[index]
        chances = next((found for known, found in recent if known == key), None)
        if chances is None:
            chances = self._by_block(index, parts)
            recent[:] = [(key, chances), *recent[: _REMEMBERED - 1 if self._draws else 1]]
        self._latest[index] = (1 - lapses) * chances + lapses / chances.shape[2]
        return self._responses[index], self._latest[index].mean(axis=0)

    def latest_by_block(self, index: int) -> Floats:
        """Blocks × rows: what `given` last returned, from each block of draws alone."""
        return self._latest[index][:, self._answers[index]]

    def _by_block(self, index: int, parts: list[tuple[Integers, Observer]]) -> Floats:
        """Blocks × rows × responses, before any lapse."""
        group = self.groups[index]
        which = np.empty(len(group.rows), int)
        for number, (trials, _) in enumerate(parts):
            which[trials] = number
        observers, grid = [observer for _, observer in parts], self._grids[index]
        if grid and len(observers) == 1 and self._suits_grid(observers[0]):
            scored = _Scored(self._model, grid.nodes, observers, np.zeros_like(grid.nodes.rows))
            chances = grid.interpolated(self._chosen(scored, len(which), given=False))
        else:
            shown, places = self._distinct[index]
            pairs = which * len(which) + places
            _, first, back = np.unique(pairs, return_index=True, return_inverse=True)
            scored = _Scored(self._model, shown.selected(places[first]), observers, which[first])
            given = np.zeros(scored.shape, bool)
            np.logical_or.at(given, back, self._answers[index])
            chances = self._chosen(scored, len(which), given)[:, back]
        for trials, observer in parts:
            if can_slip(observer):
                own = group.selected(trials)
                chances[:, trials] = [after_slips(e, observer, own) for e in chances[:, trials]]
        return chances

    def _suits_grid(self, observer: Observer) -> bool:
        is_bayesian = observer.variable is None and observer.evidence is evidence
        return _is_built_in(self._model) and is_bayesian and not observer.beta

    def _chosen(self, scored: "_Scored", n_trials: int, given: NDArray | bool) -> Floats:
        """Blocks × displays × choices. `given` marks the choices that some trial made."""
        if self._draws is None:
            return scored.fully()
        chances = np.empty(scored.shape)
        draws = self._draws * max(min(n_trials, _FEWEST_DISPLAYS) / len(chances), 1)
        scored.roughly(chances, np.arange(len(chances)), draws)
        if self._draws >= _TELLING_DRAWS:
            rare = np.flatnonzero((given & (chances < _RARE)).any(axis=1))
            scored.roughly(chances, rare, draws * _FOR_RARE)
        return chances[None]


def _is_built_in(model: Model) -> bool:
    """Such a rule treats all items alike, and is known to bear single precision."""
    return type(model.rule).__module__ == Rule.__module__


def _distinct(group: Displays, symmetric: bool) -> tuple[Displays, Integers]:
    """The displays that the observer can tell apart, and which of them each trial shows."""
    if symmetric and group.task != "localization":
        group = group.reordered(np.argsort(group.offsets, axis=1, kind="stable"))
    cues = [pd.factorize(values, sort=True)[0] for values in group.cues.values()]
    content = np.column_stack([*cues, group.offsets, group.obliqueness])
    _, first, places = np.unique(content, return_index=True, return_inverse=True, axis=0)
    return group.selected(first), places.ravel()


class _Scored:
    """Some displays, `which` of the observers sees each, and what they choose before any slip."""

    def __init__(
        self, model: Model, displays: Displays, observers: list[Observer], which: Integers
    ) -> None:
        def of_each(field: str) -> Floats:
            return np.array([getattr(observer, field) for observer in observers], float)[which]

        self._model, self._displays = model, displays
        self._type = np.float32 if _is_built_in(model) else np.float64
        self._localizes = displays.task == "localization"
        loss = displays.precision_loss(of_each("beta")[:, None])
        self._means = of_each("mean_precision")[:, None] * np.exp(-loss)
        self._scales = of_each("precision_scale")
        self._criteria, self._alphas = of_each("criterion"), of_each("alpha")
        self._shares_noise = not (np.ptp(self._means, axis=0).any() or np.ptp(self._scales))
        deciders: dict[tuple, list[int]] = {}
        for number, each in enumerate(observers):
            deciders.setdefault((each.variable, each.evidence, each.pooling), []).append(number)
        self._deciders = [(observers[own[0]], np.isin(which, own)) for own in deciders.values()]
        n_trials, self._n_items = displays.offsets.shape
        self.shape = (n_trials, self._n_items if self._localizes else 2)
        self._drawn = deviates(self._n_items, full_draws(self._n_items))

    def fully(self) -> Floats:
        """Blocks × displays × choices."""
        chances = np.empty((_BLOCKS, *self.shape))
        for own, drawn in zip(chances, np.split(self._drawn, _BLOCKS, axis=2), strict=True):
            self._fill(own, np.arange(len(own)), drawn, _CLOSE)
        return chances

    def roughly(self, chances: Floats, trials: Integers, draws: float) -> None:
        """Fill in these displays, dealt out over blocks of about so many draws."""
        available = self._drawn.shape[2]
        size = min(2 ** round(math.log2(draws)), available)
        filled = math.ceil(len(trials) * size * self._n_items / _IN_CACHE)
        blocks = min(filled, available // size, len(trials))
        for block in range(blocks):
            drawn = self._drawn[:, :, block * size : (block + 1) * size]
            self._fill(chances, trials[block::blocks], drawn, _TIED)

    def _fill(self, chances: Floats, trials: Integers, drawn: Singles, close: float) -> None:
        shared = self._noise(drawn, trials[:1]) if self._shares_noise else None
        chosen = item_chances if self._localizes else binary_chances
        for observer, is_own in self._deciders:
            own = trials[is_own[trials]]
            for batch in _batches(len(own), drawn[0].size, _IN_MEMORY):
                some = own[batch]
                errors, kappas = shared or self._noise(drawn, some)
                values = self._decided(observer, some, errors, kappas, close)
                chances[some] = chosen(values, self._alphas[some])

    def _noise(self, drawn: Singles, trials: Integers) -> tuple[NDArray, NDArray]:
        linear = self._displays.scene.linear
        errors, kappas = noise(drawn, self._means[trials], self._scales[trials], linear)
        return errors.astype(self._type, copy=False), kappas.astype(self._type, copy=False)

    def _decided(
        self, observer: Observer, trials: Integers, errors: NDArray, kappas: NDArray, close: float
    ) -> NDArray:
        """Margins as trials × draws, or scores as items × trials × draws."""
        values = self._values(observer, trials, errors, kappas)
        if self._type is np.float32:
            if self._localizes:
                clear = (values.max(axis=0) - values > close).sum(axis=0, dtype=np.int16)
                doubtful = clear != self._n_items - 1
            else:
                doubtful = ~(np.abs(values) > close)
            trial, draw = np.divmod(np.flatnonzero(doubtful), doubtful.shape[1])
            if len(trial):
                own = np.minimum(trial, errors.shape[1] - 1)
                exact = [
                    np.array(e[:, own, draw, None], float, order="C") for e in (errors, kappas)
                ]
                again = self._values(observer, trials[trial], *exact)[..., 0]
                # Single precision keeps a tiny difference only if it is taken first.
                values[..., trial, draw] = again - again.max(axis=0) if self._localizes else again
        if np.isnan(values.max()):
            raise InputError(
                f"The rule `{self._model.rule.name}` gave NaN. Look for 0/0, overflow or the "
                "logarithm of a negative number in its evidence and its criterion."
            )
        return values

    def _values(
        self, observer: Observer, trials: Integers, errors: NDArray, kappas: NDArray
    ) -> NDArray:
        displays, precision = self._displays, errors.dtype
        arithmetic = QUICK if precision == np.float32 else EXACT
        n_items, n_noises, n_draws = errors.shape
        values = np.empty((*[n_items] * self._localizes, len(trials), n_draws), precision)
        offsets = np.array(displays.offsets[trials].T[..., None], precision, order="C")
        for batch in _batches(len(trials), n_items * n_draws, _IN_CACHE):
            error, kappa = errors, kappas
            if n_noises > 1:
                error, kappa = (np.ascontiguousarray(each[:, batch]) for each in (errors, kappas))
            x = offsets[:, batch] + error
            if not displays.scene.linear:
                x -= math.tau * np.rint(x / math.tau)
            if not _is_built_in(self._model):
                kappa = np.broadcast_to(kappa, x.shape)
            cues = {name: each[trials[batch]] for name, each in displays.cues.items()}
            with np.errstate(all="ignore"):
                variable = decision_variable(
                    observer, x.T, kappa.T, displays.scene, cues, arithmetic
                )
            values[..., batch, :] = variable.T
        if not self._localizes:
            values -= self._criteria[trials, None].astype(precision)
        return values.clip(-LARGEST, LARGEST, out=values)


def _batches(n_trials: int, per_trial: int, at_once: int) -> list[slice]:
    most = max(1, round(at_once / per_trial))
    return [slice(start, start + most) for start in range(0, n_trials, most)]
