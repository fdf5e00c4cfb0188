"""From each replicate's answers to counts, and from counts to set-size effects."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from searchfit.papers.nicholson_prinz import published
from searchfit.papers.nicholson_prinz.set_size.stimuli import SET_SIZES

CASE = ["n_types", "background", "net", "training"]
ALL_TYPES = "all"


def count_answers(test: pd.DataFrame, answers: Sequence[int]) -> pd.DataFrame:
    """Hits and correct rejections for each type and set size of the test displays."""
    present, said = test["target_present"].to_numpy() == 1, pd.Series(answers).to_numpy() == 1
    tallies = test[["stimulus", "set_size"]].assign(
        n_present=present,
        hits=present & said,
        n_absent=~present,
        correct_rejections=~present & ~said,
    )
    return tallies.groupby(["stimulus", "set_size"], as_index=False, sort=False).sum()


def accuracies(counts: pd.DataFrame) -> pd.DataFrame:
    """Each replicate's accuracy by set size: for each type, and over all of them."""
    keys = [*CASE, "replicate", "stimulus", "set_size"]
    both = pd.concat([counts.assign(stimulus=ALL_TYPES), counts])
    sums = both.groupby(keys, as_index=False, sort=False).sum(numeric_only=True)
    n_displays = sums["n_present"] + sums["n_absent"]
    correct = sums["hits"] + sums["correct_rejections"]
    return sums[keys].assign(n_displays=n_displays, accuracy=correct / n_displays)


def effects(counts: pd.DataFrame) -> pd.DataFrame:
    """Accuracy at set size 1 less that at 8, as a mean over replicates, beside the published one.

    Replicates answer the same displays, so `replicate_sd` leaves out the luck of the test set.
    `effect_se` is that luck: the binomial standard error for one replicate.
    """
    rows = []
    ends = [SET_SIZES[0], SET_SIZES[-1]]
    for key, own in accuracies(counts).groupby([*CASE, "stimulus"], sort=False):
        labels: dict[str, Any] = dict(zip([*CASE, "stimulus"], key, strict=True))
        by_size = own.pivot(index="replicate", columns="set_size", values="accuracy")
        falls, means = by_size[ends[0]] - by_size[ends[1]], by_size.mean()
        variance = (means[ends] * (1 - means[ends])).sum() / own["n_displays"].iloc[0]
        rows.append(
            {
                **labels,
                "n_replicates": len(by_size),
                **{f"accuracy_{size}": means[size] for size in SET_SIZES},
                "effect": falls.mean(),
                "effect_se": math.sqrt(variance),
                "replicate_sd": falls.std(),
                **published.set_size_results(**labels),
            }
        )
    return pd.DataFrame(rows)
