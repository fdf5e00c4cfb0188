"""The tables under results/networks/tables/, from the records of the replicates."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from searchfit.papers.nicholson_prinz import published
from searchfit.papers.nicholson_prinz.photographs import difficulty
from searchfit.papers.nicholson_prinz.results import display_scale
from searchfit.papers.nicholson_prinz.set_size.effects import count_answers, effects
from searchfit.papers.nicholson_prinz.set_size.layouts import draw_layouts
from searchfit.papers.nicholson_prinz.settings import NetworkSettings

Record = dict[str, Any]
Tables = dict[str, pd.DataFrame]


def read_records(paths: Iterable[str]) -> list[Record]:
    return [json.loads(Path(path).read_bytes()) for path in paths]


def set_size_tables(settings: NetworkSettings, records: list[Record]) -> Tables:
    counts, summaries, displays = [], [], []
    for name, series in settings.series.items():
        layouts = draw_layouts(series.stimuli, {"test": series.displays.test}, settings.seed)
        test = pd.DataFrame(layouts).drop(columns="split")
        labels = {"n_types": len(series.stimuli), "background": series.background}
        own = pd.concat(
            _labelled(count_answers(test, record["answers"]), **labels, **_replicate(record))
            for record in records
            if record["series"] == name
        )
        counts.append(own)
        summaries.append(_labelled(effects(own), series=name).assign(scale=display_scale(series)))
        displays.append(_labelled(test, series=name))
    runs, histories = _training_tables(records, "series")
    scales = {name: display_scale(series) for name, series in settings.series.items()}
    return {
        "set_size_counts": pd.concat(counts),
        "set_size_effects": pd.concat(summaries),
        "test_displays": pd.concat(displays),
        "set_size_runs": runs.assign(scale=runs["series"].map(scales)),
        "set_size_histories": histories,
    }


def photograph_tables(photographs: pd.DataFrame, records: list[Record], bins: int) -> Tables:
    test = photographs[photographs["split"] == "test"]
    accuracy = pd.concat(
        _labelled(
            difficulty.binned_accuracy(test, record["answers"], record["labels"], bins),
            binning=f"quantile{bins}",
            labels=record["labels"],
            **_replicate(record),
        )
        for record in records
    ).reset_index(drop=True)
    correlations = difficulty.correlations(accuracy)
    cases = correlations[difficulty.CASE].itertuples(index=False)
    scale = (
        f"{photographs['split'].eq('train').sum():,} training and {len(test):,} test photographs "
        f"(published: {published.TRAINING_PHOTOGRAPHS:,} and {published.TEST_PHOTOGRAPHS:,})"
    )
    runs, histories = _training_tables(records, "labels")
    return {
        "difficulty_accuracy": accuracy.assign(scale=scale),
        "difficulty_correlations": correlations.assign(
            published_r=[published.correlation(*case) for case in cases], scale=scale
        ),
        "photograph_runs": runs.assign(scale=scale),
        "photograph_histories": histories,
    }


def _training_tables(records: list[Record], part: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    kept = ["step", "best_step", "best_score", "converged", "device", "precision"]
    runs, histories = [], []
    for record in records:
        labels = {part: record[part], **_replicate(record)}
        runs.append(labels | {name: record[name] for name in kept})
        histories += [labels | check for check in record["history"]]
    return pd.DataFrame(runs).rename(columns={"step": "n_steps"}), pd.DataFrame(histories)


def _replicate(record: Record) -> Record:
    return {"net": record["network"]} | {name: record[name] for name in ("training", "replicate")}


def _labelled(table: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    return table.assign(**labels)[[*labels, *table.columns]]
