"""The paper's ANOVAs, t-tests and chi-square tests, recomputed and corrected."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from searchfit.documents.prose import SIGNIFICANCE
from searchfit.papers.mihali_ma import printed
from searchfit.papers.mihali_ma.audit.rows import Row, agrees, sentences
from searchfit.papers.mihali_ma.printed import CONDITIONS
from searchfit.stats.anova import (
    ONE_WAY,
    TWO_WAY,
    anovas,
    behaviour_by_set_size,
    precision_by_set_size,
)
from searchfit.stats.linear import f_test
from searchfit.stats.parameters import tau_tests

_PARAMETERS = "Results: model parameters"
_ANOVA_KEYS = ["experiment", "task", "condition", "measure", "factors", "effect"]


def anova_rows(curves: pd.DataFrame, published: pd.DataFrame, fits: pd.DataFrame) -> Iterator[Row]:
    """`published` and `fits` hold the authors' and our fits of model 1."""
    behaviour = behaviour_by_set_size(curves)
    theirs, ours = (pd.concat([behaviour, precision_by_set_size(f)]) for f in (published, fits))
    method_only, corrected = (
        anovas(values)[0].set_index(_ANOVA_KEYS).to_dict("index") for values in (theirs, ours)
    )
    groups = theirs.groupby(["experiment", "task", "measure"])
    tests = [(labels, "set_size", values) for labels, values in printed.ONE_WAY.items()]
    for (experiment, task), pairs in printed.TWO_WAY.items():
        for effect, values in zip(printed.TWO_WAY_DF, pairs, strict=True):
            tests.append(((experiment, task, "", "log_J"), effect, values))
    for (experiment, task, condition, measure), effect, (printed_f, printed_p) in tests:
        name = f"anova2_e{experiment}_{task}_{measure}_{effect}"
        if condition:
            name = f"anova_e{experiment}_{task}_{condition}_{measure}"
        own = groups.get_group((experiment, task, measure))
        own = own[own["condition"] == condition] if condition else own
        recipe = independent_anova(own, effect)
        key = (experiment, task, condition, measure, ONE_WAY if condition else TWO_WAY, effect)
        right, right_on_theirs = corrected[key], method_only[key]
        printed_df = printed.ONE_WAY_DF[experiment] if condition else printed.TWO_WAY_DF[effect]
        recipe_df = f"{recipe['df1']:.0f}, {recipe['df2']:.0f}"
        was, now = float(printed_p) < SIGNIFICANCE, bool(right["p"] < SIGNIFICANCE)
        by_method = (right_on_theirs["p"] < SIGNIFICANCE) == now
        reverses = now and effect == "condition" and right["direction"] != printed.MORE_PRECISE
        match = agrees(printed_f, recipe["F"])
        change = "Becomes significant" if now else "Is no longer significant"
        yield Row(
            id=name.replace("log_J", "logJ"),
            kind="anova",
            section=_PARAMETERS if measure == "log_J" else f"Results: {task}",
            experiment=experiment,
            task=task,
            condition=condition or "both",
            measure=f"{measure}: {effect}",
            statistic="F",
            printed=printed_f,
            as_published=recipe["F"],
            corrected=right["F"],
            printed_p=printed_p,
            as_published_p=recipe["p"],
            corrected_p=right["p"],
            printed_df=printed_df,
            as_published_df=recipe_df,
            corrected_df=f"{right['df1']}, {right['df2']}",
            method_only=right_on_theirs["F"],
            method_only_p=right_on_theirs["p"],
            match=match,
            conclusion=was == now and not reverses,
            note=sentences(
                (not match and agrees(printed_p, recipe["p"]), "F is misprinted; its p is right."),
                (printed_df != recipe_df, "The error degrees of freedom are misprinted."),
                (was != now and by_method, f"{change} under repeated measures."),
                (was != now and not by_method, f"{change} with our fits, not with the authors'."),
                (was == now and not by_method, "Repeated measures on the authors' fits disagree."),
                (reverses, f"Precision is higher in {right['direction']}."),
            ),
        )


def independent_anova(values: pd.DataFrame, effect: str) -> dict[str, float]:
    """The authors' recipe, which takes each subject's values as independent observations."""
    sizes, conditions = (
        helmert(values[name].nunique(), full=True).T[pd.factorize(values[name])[0]]
        for name in ("set_size", "condition")
    )
    # The first column of each is constant, and the others are its contrasts.
    design = (sizes[:, :, None] * conditions[:, None, :]).reshape(len(values), -1)
    terms = np.arange(design.shape[1]).reshape(sizes.shape[1], -1)
    tested = {"set_size": terms[1:, 0], "condition": terms[0, 1:], "interaction": terms[1:, 1:]}
    return f_test(values[["value"]].to_numpy(), design, tested[effect].ravel().tolist()) or {}


def t_test_rows(published: pd.DataFrame, fits: pd.DataFrame) -> Iterator[Row]:
    """The paper prints no t, only which test is significant and the smallest p of the others."""
    theirs, ours = (
        tau_tests(table.sort_values("condition", key=lambda c: c.map(CONDITIONS.index)))[0]
        .set_index(["experiment", "task"])
        .to_dict("index")
        for table in (published, fits)
    )
    bound = printed.TAU_SMALLEST_OTHER_P
    for experiment, task in published[["experiment", "task"]].drop_duplicates().to_numpy():
        recipe, right = theirs[experiment, task], ours[experiment, task]
        was = (experiment, task) == printed.TAU_DIFFERS
        above = recipe["p"] > float(bound) or agrees(bound, recipe["p"])
        now = bool(right["p"] < SIGNIFICANCE)
        change = "Becomes significant" if now else "Is no longer significant"
        yield Row(
            id=f"ttest_e{experiment}_{task}_logtau",
            kind="t_test",
            section=_PARAMETERS,
            experiment=experiment,
            task=task,
            condition="both",
            measure="log_tau: perception minus memory",
            statistic="paired t",
            as_published=recipe["t"],
            corrected=right["t"],
            printed_p="significant" if was else f">{bound}",
            as_published_p=recipe["p"],
            corrected_p=right["p"],
            as_published_df=str(recipe["df"]),
            corrected_df=str(right["df"]),
            match=bool(recipe["p"] < SIGNIFICANCE if was else above),
            conclusion=was == now,
            note=sentences((was != now, f"{change} with our fits, not with the authors'.")),
        )


def error_rank_rows(error_ranks: pd.DataFrame) -> Iterator[Row]:
    """The paper claims a significant test for every subject of experiment 1."""
    for (experiment, condition, set_size), own in error_ranks.groupby(
        ["experiment", "condition", "set_size"]
    ):
        count = int((own["p"] < SIGNIFICANCE).sum())
        claimed = printed.SUBJECTS["1"] if experiment == "1" else ""
        match = count == int(claimed) if claimed else None
        yield Row(
            id=f"chi2_e{experiment}_{condition}_N{set_size}",
            kind="error_ranks",
            section="Results: localization",
            experiment=str(experiment),
            task="localization",
            condition=str(condition),
            measure=f"subjects whose error ranks are not uniform, N = {set_size}",
            statistic="count",
            printed=claimed,
            as_published=count,
            corrected=count,
            corrected_df=str(own["df"].iloc[0]),
            match=match,
            conclusion=match,
            note=sentences(
                (count < len(own), f"It holds for {count} of {len(own)} subjects, not for all.")
            ),
        )
