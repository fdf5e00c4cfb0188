"""The set-size experiment: its tables, and the values and flags on which the written text rests."""

import math
from collections.abc import Sequence

import pandas as pd
from scipy.stats import pearsonr

from searchfit.documents import prose
from searchfit.documents.parts import Figure, Line, Section, Table, Value, sectioned
from searchfit.documents.prose import Row, listed, number, percent, records
from searchfit.figures.page import select
from searchfit.papers.nicholson_prinz import published
from searchfit.papers.nicholson_prinz.catalogue import NETWORKS
from searchfit.papers.nicholson_prinz.results import Results, run_title
from searchfit.papers.nicholson_prinz.set_size.effects import ALL_TYPES
from searchfit.papers.nicholson_prinz.set_size.stimuli import SET_SIZES

_NEAR_PERFECT = 0.97
_NEAR_CHANCE = 0.6
_CLEAR_ERRORS = 2
# A loss that is lowest after this share of the steps was still falling.
_LATE = 0.8
_COLUMNS = {"transfer": "", "transfer_dense": ", dense", "scratch": ", scratch"}


def section(results: Results, figures: Sequence[Figure]) -> Section:
    """The text speaks of the first series. The table of accuracy has them all."""
    name, series = next(iter(results.settings.series.items()))
    effects = select(results.tables["set_size_effects"], series=name)
    effects = effects.assign(falls=effects["effect"] > _CLEAR_ERRORS * effects["effect_se"])
    overall = effects.query("stimulus == @ALL_TYPES")
    transfer, scratch = (overall.query(f"training {sign} 'scratch'") for sign in ("!=", "=="))
    flags = {
        "transfer-falls": bool(len(transfer) and transfer["falls"].all()),
        "scratch-flat": bool(len(scratch) and (scratch["accuracy_8"] >= _NEAR_PERFECT).all()),
        "matched": bool(set(transfer["net"]) & set(scratch["net"])),
        "smaller": series.n_displays("train") < published.TRAINING_DISPLAYS,
    }
    values = {
        "displays": number(series.n_displays("train")),
        "displays/published": number(published.TRAINING_DISPLAYS),
        "caveats": _caveats(results, effects),
    }
    findings = []
    if len(transfer):
        # The text takes its numbers from one network: if there is one, that most like the paper's.
        example = max(records(transfer), key=_likeness)
        by_type = select(effects, net=example["net"], training=example["training"])
        example_values, example_flags = _example(example, by_type.query("stimulus != @ALL_TYPES"))
        values |= example_values | {"transfer/networks": _networks(transfer)}
        flags |= example_flags
        who = "Every" if flags["transfer-falls"] else "Not every"
        findings.append(f"{who} pretrained network clearly lost accuracy as items were added.")
    if len(scratch):
        worst = f"{number(100 * scratch['accuracy_8'].min(), 1)}%"
        values |= {"scratch/networks": _networks(scratch), "scratch/accuracy": worst}
        findings.append(f"From scratch, the lowest accuracy with eight items was {worst}.")
    return Section(
        name="set-size",
        title="Set-size effects",
        paragraphs=[prose.sentences(*findings), values["caveats"]],
        headline=prose.sentences(*findings),
        figures=figures,
        tables=[_accuracy(results), _effects_by_type(effects)],
        values={key: Value(text) for key, text in values.items()},
        flags=flags,
    )


def _likeness(run: Row) -> tuple[bool, bool]:
    return not math.isnan(run["published_effect"]), run["training"] == "transfer_dense"


def _networks(runs: pd.DataFrame) -> str:
    return listed(NETWORKS[net].title for net in runs["net"].unique())


def _example(run: Row, by_type: pd.DataFrame) -> tuple[dict[str, str], dict[str, bool]]:
    """One network's values and flags, alone and beside the published ones."""
    network, known = NETWORKS[run["net"]], by_type.dropna(subset="published_effect")
    values = {"network": network.title, "effect": number(run["effect"], 2)}
    values |= {str(size): percent(run[f"accuracy_{size}"]) for size in SET_SIZES}
    if pd.notna(run["published_effect"]):
        values["published_effect"] = number(run["published_effect"], 2)
    gap, margin = run["effect"] - run["published_effect"], _CLEAR_ERRORS * run["effect_se"]
    flags = {
        "larger": gap > margin,
        "smaller": gap < -margin,
        "less-accurate": run["accuracy_8"] < run["published_accuracy_8"],
        "dense": run["training"] == "transfer_dense",
        "fewer-layers": run["training"] == "transfer" and network.has_hidden_layers,
        "most-types": len(by_type) > 2 and by_type["falls"].mean() > 0.5,
        "feature-falls": select(by_type, stimulus="RVvGV")["falls"].any(),
    }
    if known["effect"].nunique() > 1:
        agreement = pearsonr(known["effect"], known["published_effect"], alternative="greater")
        values["r"] = number(agreement.statistic, 2)
        flags["types-agree"] = agreement.pvalue < prose.SIGNIFICANCE
    return (
        {f"example/{key}": text for key, text in values.items()},
        {f"example/{key}": bool(holds) for key, holds in flags.items()},
    )


def _caveats(results: Results, effects: pd.DataFrame) -> str:
    """What could make an effect look smaller or larger than it is."""
    found = []
    floored = effects.query("accuracy_1 < @_NEAR_CHANCE and stimulus != @ALL_TYPES")
    for net, own in floored.groupby("net", sort=False):
        found.append(
            f"{NETWORKS[str(net)].title} was near chance on {listed(own['stimulus'].unique())} "
            "even with one item, so a small effect there does not mean an easy search."
        )
    runs = select(results.tables["set_size_runs"], series=effects["series"].iloc[0])
    for net, own in runs.query("training == 'scratch'").groupby("net", sort=False):
        if own["best_score"].min() < _NEAR_PERFECT <= own["best_score"].max():
            found.append(
                f"From scratch, not every replicate of {NETWORKS[str(net)].title} learned the task "
                "before training stopped, which lowers its mean."
            )
    checks = results.tables["set_size_histories"].merge(runs)
    lowest = checks.loc[
        checks.groupby(["net", "training", "replicate"])["validation_loss"].idxmin()
    ]
    if len(unfinished := lowest.query("step > @_LATE * n_steps and best_score < 1")):
        found.append(
            f"In at least one replicate of {_networks(unfinished)} the validation loss was still "
            "falling near the end, so longer training might have raised accuracy."
        )
    return prose.sentences(*found)


def _accuracy(results: Results) -> Table:
    steps = results.tables["set_size_runs"].groupby(["series", "net", "training"])["n_steps"]

    def line(row: Row) -> Line:
        return [
            run_title(row["net"], row["training"]),
            prose.span(steps.get_group((row["series"], row["net"], row["training"]))),
            *(number(row[f"accuracy_{size}"], 3) for size in SET_SIZES),
            f"{number(row['effect'], 3)} ± {number(row['effect_se'], 3)}",
            number(row["published_effect"], 3),
        ]

    overall = results.tables["set_size_effects"].query("stimulus == @ALL_TYPES")
    return Table(
        name="accuracy",
        title="Accuracy by set size, over all types",
        caption="Means over replicates. The effect is accuracy at set size 1 less that at 8, ± one "
        "binomial standard error of a single replicate. The last column is the published effect, "
        "where there is one.",
        header=["Network", "Steps", *(f"𝑁 = {size}" for size in SET_SIZES), "Effect", "Published"],
        lines=sectioned(overall, lambda row: f"On {row['background']}: {row['scale']}", line),
        stubs=1,
    )


def _effects_by_type(effects: pd.DataFrame) -> Table:
    columns: dict[str, pd.Series] = {}
    for net, own in effects.set_index("stimulus").groupby("net", sort=False):
        title = NETWORKS[str(net)].title
        for training, rows in own.groupby("training", sort=False):
            columns[title + _COLUMNS[str(training)]] = rows["effect"]
        theirs = own.query("training != 'scratch'")["published_effect"].dropna()
        if len(theirs) > 1:
            columns[f"{title}, published"] = theirs[~theirs.index.duplicated()]
    table = pd.DataFrame(columns).loc[effects["stimulus"].unique()].rename({ALL_TYPES: "All types"})
    return Table(
        name="effects",
        title="The set-size effect of each type",
        caption="Accuracy at set size 1 less that at 8, after transfer with a new output layer "
        "unless the column says otherwise. A binomial standard error is at most "
        f"{number(effects['effect_se'].max(), 3)}. From {effects['scale'].iloc[0]}.",
        header=["Type", *table.columns],
        lines=[[str(name), *(number(value, 3) for value in row)] for name, row in table.iterrows()],
        stubs=1,
    )
