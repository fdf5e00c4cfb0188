"""What the paper says of its design and its fitting, checked against the data and the fits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from searchfit.geometry import slot_columns
from searchfit.papers.mihali_ma import printed
from searchfit.papers.mihali_ma.audit.rows import Row, agrees
from searchfit.stats.limits import BINS

_SUBJECT = ["experiment", "subject"]


def design_rows(
    trials: pd.DataFrame, regression_models: pd.DataFrame, n_displays: int
) -> Iterator[Row]:
    sessions = trials.groupby([*_SUBJECT, "session"])
    conditions = [*_SUBJECT, "task", "condition"]
    counted = {
        "n_sessions": ("sessions per subject", trials.groupby(_SUBJECT)["session"].nunique()),
        "n_trials_session": ("trials per session", sessions.size()),
        "n_blocks": ("blocks per session", sessions["block"].nunique()),
        "n_trials_condition": ("trials per task and condition", trials.groupby(conditions).size()),
        "n_trials_cell": ("trials per set size", trials.groupby([*conditions, "set_size"]).size()),
    }
    for name, (measure, counts) in counted.items():
        text = printed.COUNTS[name]
        # The count that strays furthest, so that a match holds for every subject.
        yield _fact(name, measure, text, max(counts, key=lambda n: abs(n - int(text))))

    for experiment, everyone in printed.SUBJECTS.items():
        own = trials[trials["experiment"] == experiment]
        slots = own[slot_columns(own)].notna().any().sum()
        chord = 2 * printed.ECCENTRICITY_DVA * np.sin(np.pi / slots)
        present = own.loc[own["task"] == "detection", "target_present"].mean()
        blocks = own.sort_values("block").drop_duplicates(["subject", "session", "block"])
        orders = (blocks["task"] + blocks["condition"]).groupby(
            [blocks["subject"], blocks["session"]]
        )
        constant = (orders.agg(" ".join).groupby("subject").nunique() == 1).sum()
        spacing = printed.SPACING_DVA[experiment]
        for name, measure, text, value in [
            ("n_subjects", "subjects", everyone, own["subject"].nunique()),
            ("p_target_present", "share of target-present trials", printed.SHARE_PRESENT, present),
            ("spacing", "distance between neighbours (dva)", spacing, chord),
            ("block_order", "subjects with one block order in all sessions", everyone, constant),
        ]:
            yield _fact(f"{name}_e{experiment}", measure, text, value, experiment=experiment)

    coefficients = regression_models.set_index("regression")["n_coefficients_interactions"]
    yield _fact(
        "n_knockout_interactions",
        "interactions lost in a knock-out",
        printed.INTERACTIONS_KNOCKED_OUT,
        coefficients["full"] - coefficients["knock_out_min_td"] - 1,
        section="Results: localization",
    )
    yield _fact(
        "n_bins",
        "quantile bins of min_td",
        printed.BINS,
        BINS,
        section="Appendix D",
        note="The printed number is that of the illustration, Figure A2, and not of the analyses.",
    )
    yield _fact(
        "n_sim_displays",
        "simulated displays",
        printed.DISPLAYS_IN_RESULTS,
        int(printed.DISPLAYS_IN_APPENDIX),
        corrected=n_displays,
        section="Results: summary statistics",
        note="Appendix B gives the larger number.",
    )


def fitting_rows(published: pd.DataFrame, fits: pd.DataFrame, audit: pd.DataFrame) -> Iterator[Row]:
    """`published` and `fits` hold the authors' and our fits of model 1."""
    theirs, ours = (detection_estimates(table) for table in (published, fits))
    row = partial(Row, kind="fitting", section="Model fitting")
    note = f"{outside_stated_bounds(theirs)} of {len(theirs)} fits lie outside the stated bounds."
    for side, text, extreme, outward in [
        ("lower", printed.LOWER_BOUND, np.min, -1),
        ("upper", printed.UPPER_BOUND, np.max, 1),
    ]:
        yield row(
            id=f"bound_{side}",
            task="detection",
            measure=f"{side} extreme of mean precision and tau in model 1",
            statistic="bound",
            printed=text,
            as_published=extreme(theirs),
            corrected=extreme(ours),
            match=bool(outward * (extreme(theirs) - float(text)) <= 0),
            note=note,
        )
    scatter = audit["sampling_sd"].dropna()
    yield row(
        id="loglik_sd",
        measure="scatter of the sampled log-likelihood, mean over model 1's single-task fits",
        statistic="SD",
        printed=printed.LOG_LIKELIHOOD_SD,
        as_published=scatter.mean(),
        match=agrees(printed.LOG_LIKELIHOOD_SD, scatter.mean()),
        note=f"It runs from {scatter.min():.2f} to {scatter.max():.2f}. "
        "Our likelihood is not sampled.",
    )


def detection_estimates(fits: pd.DataFrame) -> np.ndarray:
    """Detection fits × the parameters for which the paper states one pair of bounds."""
    return fits[fits["task"] == "detection"].filter(regex=r"^(J\d+|tau)$").to_numpy(dtype=float)


def outside_stated_bounds(estimates: np.ndarray) -> int:
    inside = (estimates >= float(printed.LOWER_BOUND)) & (estimates <= float(printed.UPPER_BOUND))
    return int((~inside.all(axis=1)).sum())


def _fact(name: str, measure: str, text: str, value: float, **fields: Any) -> Row:
    row = Row(
        id=name,
        kind="design",
        section="Methods",
        measure=measure,
        statistic="design",
        printed=text,
        as_published=value,
        corrected=value,
        match=agrees(text, value),
    )
    return replace(row, **fields)
