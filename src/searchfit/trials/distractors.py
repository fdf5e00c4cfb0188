"""Whether displays are coded as the table says, and drawn as the models assume.

These findings stop a fit, so each must be both beyond doubt and large enough to matter.
"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from searchfit.geometry import LINE_DEG, MATCH_DEG, RADIANS_PER_DEGREE, Floats, Line, wrap
from searchfit.trials.categories import estimated_kappa
from searchfit.trials.findings import Finding
from searchfit.trials.items import first_filled
from searchfit.trials.names import DISTRACTORS
from searchfit.trials.problems import Mask
from searchfit.trials.rows import Rows

SIGNIFICANCE = 1e-9
LEAST_DEPARTURE = 0.03
"""Kuiper's distance: the share of the values that some arc has too many or too few of."""

_LEAST_VALUES = 20
_HANDFUL = 5
# In turns. Fewer than six evenly spaced angles no longer pass for a continuum.
_COARSEST_STEP = 1 / 6
_WIDEST_DEG = 200
# Targets on an even grid or of another shape are still described by a concentration this near.
_MOST_KAPPA_RATIO = 2.5
_SHARED = Finding(
    "shared_distractors",
    "The distractors of a display share one value, but are taken as independent ({}).",
    "Write shared or known in the column `distractors`, and independent where they differ.",
)
_ODD_VALUES = Finding(
    "odd_values",
    "The odd item is not an independent draw from a uniform distribution, or from that of "
    "target_kappa ({}). The optimal rule believes that it is.",
)
_RELATED = Finding(
    "related_distractors",
    "The distractors of a display are not independent ({}).",
    "The optimal rule and max_d assume that they are. Use another rule, or one of your own.",
)


def wrong_period(rows: Rows, period_deg: float) -> Iterator[Finding]:
    """For one subject's trials, because subjects may differ in where their angles start."""
    if np.nanmax(rows.items) - np.nanmin(rows.items) <= _WIDEST_DEG and period_deg == 180:
        return
    # Padding often lies far from the angles, and is a finding of its own.
    padded = _too_common(rows.distractors, np.ones(len(rows), bool))
    centre = np.where(np.isnan(rows.target), rows.origin, rows.target)
    relative = np.where(padded, np.nan, rows.items) - centre[:, None]
    if not len(angles := rows.items[~np.isnan(relative)]):
        return
    low, high = np.array([angles.min(), angles.max()]) * period_deg / 180
    span = f"The items range from {low:.0f}° to {high:.0f}°, and are read as repeating every"
    # Items stored as target plus offset range widely too, but their offsets do not.
    if _span(angles) > _WIDEST_DEG and _span(relative[~np.isnan(relative)]) > _WIDEST_DEG:
        if not _repeats_as_read(rows, relative):
            remedy = "For colours, directions or doubled angles set `angle_period: 360`."
            if period_deg != 180:
                remedy = "Correct `angle_period`."
            yield Finding("period", f"{span} {period_deg:g}° ({{}}).", remedy)
        return
    half_filled = period_deg != 180 and 75 < np.ptp(angles) < 93 and not rows.kappa.any()
    if half_filled and len(np.unique(angles)) >= 2 * _LEAST_VALUES:
        remedy = f"They fill half of that: is `angle_period` {period_deg / 2:g}?"
        yield Finding("period", f"{span} {period_deg:g}° ({{}}).", remedy)


def _span(values: Floats) -> float:
    return float(np.ptp(np.quantile(values, [0.02, 0.98]))) if np.ptp(values) > _WIDEST_DEG else 0


def _repeats_as_read(rows: Rows, relative: Floats) -> bool:
    """Whether items one period from the target are the target, or are plainly mistaken for it."""
    far = (np.abs(relative % 360 - 180) < 90) & ~np.isnan(rows.target)[:, None]
    is_distractor = ~np.isnan(rows.distractors)
    if (far & ~is_distractor).any():
        return True
    slots = np.arange(1, far.shape[1] + 1)
    taken = rows.response[:, None] == np.where(rows.localizing[:, None], slots, 1)
    telling = far & (rows.localizing | (rows.location == 0))[:, None]
    likeness, taken = np.cos(relative[telling] * RADIANS_PER_DEGREE), taken[telling]
    if len(taken) < _LEAST_VALUES or np.ptp(likeness) < 0.1 or taken.all() or not taken.any():
        return False
    return bool(np.corrcoef(likeness, taken)[0, 1] * math.sqrt(len(taken)) > 3.5)


def display_faults(rows: Rows, line: Line | None) -> Iterator[Finding]:
    """For trials of one task. Each design among them is judged apart."""
    kinds = 2 * rows.design + np.isnan(rows.target)
    for kind in np.unique(kinds):
        own = rows[kinds == kind]
        yield from _distractor_faults(own, line)
        yield from _target_faults(own, line)


def _from_origin(values: Floats, rows: Rows, line: Line | None) -> Floats:
    offsets = (values - rows.origin[:, None]) * RADIANS_PER_DEGREE
    return offsets if line else wrap(offsets)


def _distractor_faults(rows: Rows, line: Line | None) -> Iterator[Finding]:
    """What one finding explains is set aside, so that one mistake gives one finding."""
    design, values = DISTRACTORS[rows.design[0]], rows.distractors
    knows_target = not rows.categorizing[0] and not np.isnan(rows.target[0])
    if design != "independent":
        values = first_filled(values)[:, None]
    angles = _from_origin(values, rows, line)
    on_target = np.abs(angles) <= MATCH_DEG * RADIANS_PER_DEGREE
    # A display that is shown again is no new evidence.
    fresh = ~pd.Index(rows.display).duplicated()
    present = rows.location > 0

    padded = _too_common(values, fresh) & (design != "known")
    if knows_target and padded.any() and on_target[padded].all():
        # Padding that equals a fixed target shows in both kinds of display.
        kinds = (fresh & present, fresh & ~present)
        padded &= all(_hold_target(angles[kind], rows.kappa[kind]) for kind in kinds)
    if padded.any():
        share, value = padded.sum() / (~np.isnan(values)).sum(), values[padded][0]
        written = f"{line.values(value).round(9):g}" if line else f"{value:g}°"
        yield Finding(
            "padding",
            f"{share:.0%} of the distractors are exactly {written} ({{}}).",
            "If that value marks an empty slot, list it under `padding`, as the file has it.",
        )
        angles[padded] = np.nan
    for name, kind, which, remedy in (
        ("second_target", present, "target-present displays hold a second", "columns of items"),
        ("target_in_absent", ~present, "target-absent displays hold the", "target_present"),
    ):
        if share := knows_target and _hold_target(angles[fresh & kind], rows.kappa[fresh & kind]):
            yield Finding(
                name,
                f"{share:.0%} of the {which} target ({{}}).",
                f"The models allow for no such display. Check the {remedy}, and `padding`.",
            )
            angles[on_target & kind[:, None]] = np.nan

    for name in [] if design == "known" else _misfits(angles, rows.kappa, rows.origin, line):
        if name == "uneven_distractors":
            yield _uneven(angles[~np.isnan(angles)], rows, line)
        else:
            yield _SHARED if name == _SHARED.name else _RELATED


def _target_faults(rows: Rows, line: Line | None) -> Iterator[Finding]:
    """Whether targets that the observer does not know are drawn as the table says."""
    if not rows.categorizing[0] and not np.isnan(rows.target[0]):
        return
    rows = rows[rows.location > 0]
    angles = _from_origin(rows.items[np.arange(len(rows)), rows.location - 1, None], rows, line)
    if not _misfits(angles, rows.target_kappa, rows.origin, line):
        if len(rows) and not rows.categorizing[0] and _is_near_the_rest(rows, line):
            yield _ODD_VALUES
    elif not rows.categorizing[0]:
        yield _ODD_VALUES
    elif np.ptp(rows.target_kappa) == 0:
        kappa, declared = estimated_kappa(angles, linear=bool(line)), rows.target_kappa[0]
        # Below a concentration of 1, all distributions are nearly flat.
        if max((kappa + 1) / (declared + 1), (declared + 1) / (kappa + 1)) > _MOST_KAPPA_RATIO:
            yield Finding(
                "uneven_targets",
                "The targets are not spread as target_kappa says ({}).",
                f"They suggest {_as_given(kappa, line)}. Correct it or reference_deg, "
                "or leave it out to have it estimated.",
            )


def _is_near_the_rest(rows: Rows, line: Line | None) -> bool:
    """Whether the odd item is tied to its distractors, as where it differs by a fixed step."""
    odd = rows.items[np.arange(len(rows)), rows.location - 1]
    pairs = _from_origin(np.column_stack([odd, first_filled(rows.distractors)]), rows, line)
    return _RELATED.name in _misfits(pairs, rows.kappa, rows.origin, line) and bool(
        (rows.kappa == rows.target_kappa).all() and DISTRACTORS[rows.design[0]] == "shared"
    )


def _too_common(values: Floats, fresh: Mask) -> Mask:
    """Where the value stands that is far commoner than any other, if there is one."""
    distinct, counts = np.unique(values[fresh[:, None] & ~np.isnan(values)], return_counts=True)
    if len(counts) < 2 or counts.max() < max(10, 0.01 * counts.sum(), 5 * np.sort(counts)[-2]):
        return np.zeros(values.shape, bool)
    return values == distinct[counts.argmax()]


def _hold_target(angles: Floats, kappa: Floats) -> float:
    """The share of displays with a distractor that equals the target, or 0 if chance would do."""
    degrees = np.abs(angles) / RADIANS_PER_DEGREE
    equal = degrees <= MATCH_DEG
    count = equal.any(axis=1).sum()
    if count < max(5, 0.02 * len(angles)):
        return 0.0
    # Angles are rounded, so some equal the target: as many as the declared distribution gives one
    # step of their grid, or as lie one step away.
    others = degrees[degrees > MATCH_DEG]
    grid = np.unique(np.append(others, 0).round(2))
    step = max(np.diff(grid).min(initial=180 * _COARSEST_STEP), 2 * MATCH_DEG)
    declared = (np.isfinite(angles).sum(axis=1) / scipy.special.i0e(kappa)).sum() * step / 180
    expected = max(declared, (np.abs(others - step) <= MATCH_DEG).sum() / 2)
    beyond_chance = count > 2 * expected and scipy.special.pdtrc(count - 1, expected) < SIGNIFICANCE
    return count / len(angles) if beyond_chance else 0.0


def _uneven(angles: Floats, rows: Rows, line: Line | None) -> Finding:
    kappa = estimated_kappa(angles, linear=bool(line))
    remedy = "The models assume that they are. Check `angle_unit`, `angle_period` and `padding`."
    if line:
        remedy = "The models assume that they are. Check `feature_scale` and `feature_range`."
    if kappa > (1.5 if line else 0.2):
        centre = "reference" if rows.categorizing[0] or np.isnan(rows.target[0]) else "target"
        remedy = (
            f"They cluster round the {centre}. If they were drawn so, give their concentration, "
            f"about `constants: {{distractor_kappa: {_as_given(kappa, line)}}}`."
        )
    if DISTRACTORS[rows.design[0]] == "shared":
        remedy += " If subjects knew their value in advance, write known under `distractors`."
    expected = "as distractor_kappa says" if rows.kappa.any() else "uniform"
    return Finding("uneven_distractors", f"The distractors are not {expected} ({{}}).", remedy)


def _as_given(kappa: float, line: Line | None) -> str:
    """A concentration in the unit in which the table gives one."""
    return f"{kappa / line.kappa_factor if line else kappa:.3g}"


def _misfits(angles: Floats, kappa: Floats, origin: Floats, line: Line | None) -> list[str]:
    """`angles` are the distractors' offsets from the origin, with NaN in every other slot."""
    turns = angles / (2 * math.pi) + 0.5
    distinct = np.unique(turns[~np.isnan(turns)].round(7) % 1)
    step = float(np.diff(distinct).min(initial=_COARSEST_STEP))
    counts = (~np.isnan(turns)).sum(axis=1)
    # A display that is shown again is no new evidence, unless a handful of angles is the design.
    shown_before = pd.Index(np.nansum(np.exp(turns), axis=1)).duplicated()
    fresh = counts[~shown_before] if len(distinct) > _HANDFUL else counts

    rng = np.random.default_rng(0)
    first, second = _pairs(counts, rng)
    values = turns[~np.isnan(turns)]
    equal = np.abs(values[first] - values[second]) * 180 <= MATCH_DEG
    # Tightly clustered distractors on a coarse grid often both equal the target.
    equal = equal[~equal | (np.abs(values[first] - 0.5) * 180 > MATCH_DEG)]
    if len(equal) >= _LEAST_VALUES and equal.mean() > 0.9:
        return ["shared_distractors"]

    kappa = np.repeat(kappa, counts)
    if line:
        offsets = angles[~np.isnan(angles)]
        values = _along_line(offsets, kappa, np.repeat(origin, counts), rng)
    elif (clustered := kappa > 0).any():
        radians = (values[clustered] - 0.5) * 2 * math.pi
        values[clustered] = scipy.stats.vonmises.cdf(radians, kappa[clustered])
        step *= 2 * math.pi * scipy.stats.vonmises.pdf(0, kappa.max())
    # Ranks are uniform whatever the distribution, so their differences show dependence alone.
    ranks = np.lexsort((rng.random(len(values)), values)).argsort() / max(len(values), 1)
    samples = {
        "uneven_distractors": _thinned(values, fresh.sum()),
        "related_distractors": _thinned(ranks[first] - ranks[second], (fresh >= 2).sum()),
    }
    return [fault for fault, sample in samples.items() if _departs_from_uniform(sample, step)]


def _along_line(offsets: Floats, kappa: Floats, origin: Floats, rng: np.random.Generator) -> Floats:
    """The share of the declared distribution below each value, which is spread over its step."""
    width, places = LINE_DEG * RADIANS_PER_DEGREE, offsets + origin * RADIANS_PER_DEGREE
    gaps = np.diff(np.unique(np.where(kappa > 0, offsets, places).round(7)))
    step = min(float(np.median(gaps)), width / 3) if len(gaps) else 0.0
    spread = step * (rng.random(len(offsets)) - 0.5)
    uniform = (places + spread) / (width + step) + 0.5
    return np.where(kappa > 0, scipy.special.ndtr((offsets + spread) * np.sqrt(kappa)), uniform)


def _thinned(turns: Floats, count: int) -> Floats:
    """This many of the values, in order round the circle, with the same distribution."""
    return np.sort(turns % 1)[np.arange(count) * len(turns) // max(count, 1)]


def _pairs(counts: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Positions, among all the distractors, of two from each display that has two."""
    starts, counts = (counts.cumsum() - counts)[counts >= 2], counts[counts >= 2]
    first = rng.integers(counts)
    return starts + first, starts + (first + rng.integers(1, counts)) % counts


def _departs_from_uniform(turns: Floats, step: float) -> bool:
    if (count := len(turns)) < _LEAST_VALUES:
        return False
    lag = turns - np.arange(count) / count
    # Angles on a grid depart by one step, or by two where the target's value is left out.
    departure = np.ptp(lag) - 2 * step
    if departure <= max(LEAST_DEPARTURE, 3 / math.sqrt(count)):
        return False
    from pycircstat2.hypothesis import kuiper_test  # As slow to import.

    # One simulation asks for the asymptotic p.
    return bool(kuiper_test(turns * 2 * math.pi, n_simulation=1).pval < SIGNIFICANCE)
