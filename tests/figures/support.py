"""Small simulated studies, in which jittered true parameters stand for fits, and ways to measure
what Matplotlib really draws of them."""

import statistics
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from searchfit.analyses import registry
from searchfit.design import Design
from searchfit.figures import render
from searchfit.figures.style import house_style
from searchfit.fitting.result import Fit, fits_table
from searchfit.observer.model import TASKS, Model
from searchfit.pipeline.staging import describe
from searchfit.simulated import SimulationSettings, simulate_study
from searchfit.stats.comparison import compare_models
from searchfit.stats.curves import curves
from searchfit.stats.factors import factor_regressions, summed_differences
from searchfit.stats.predictions import fitted_curves
from searchfit.stats.search_times import study_tables
from searchfit.trials.table import check_trials

MM_PER_INCH = 25.4
HOSTILE = [
    "$\\bad{$ 50% & more_",
    "_hidden",
    "a label so long that it could never stand above a panel without being wrapped, " * 2,
    "記憶 mémoire",
    "=" + "W" * 70,
]


@dataclass
class Study:
    design: Design
    trials: pd.DataFrame
    fits: list
    tables: dict

    def entries(self):
        return registry.every_figure(self.design)

    def entry(self, name):
        return next(entry for entry in self.entries() if entry.name == name)

    def draw(self, name):
        return render.draw(self.entry(name).page(self.tables), self.design.simulated)


def stand_in_fits(design, truth):
    rng = np.random.default_rng(0)
    truth = truth.set_index(["experiment", "subject", "condition"])
    for dataset, tasks in design.datasets.items():
        sizes = design.set_sizes(**dataset._asdict())
        for task in tasks:
            for model in design.models_in(task):
                parameters = Model.parse(model).parameters(
                    sizes, TASKS if task == "joint" else [task]
                )
                params = {
                    p.name: truth.loc[dataset].get(p.name, p.guesses[len(p.guesses) // 2])
                    * rng.uniform(0.8, 1.2)
                    for p in parameters
                }
                if dataset.subject == "1":
                    params["tau"] = 0.01
                bounds = {p.name: (p.low, p.high) for p in parameters}
                yield Fit(*dataset, task, model, 100, rng.normal(-60, 3), params, bounds, 0, 0, ())


def build(simulation, keep=None, change=None, **design_fields):
    trials, truth = simulate_study(SimulationSettings(**simulation))
    trials = trials.query(keep) if keep else trials
    trials = check_trials(change(trials)) if change else trials
    design = describe(
        trials, name="test", simulated=True, has_true_parameters=True, **design_fields
    )
    fits = list(stand_in_fits(design, truth))
    table = fits_table(fits)
    tables = {
        "fits": table,
        "true_parameters": truth,
        "curves": curves(trials),
        "model_curves": fitted_curves(trials, table),
        "factor_importance": summed_differences(factor_regressions(trials)),
        "model_comparison": compare_models(table),
    }
    if design.has_rt:
        tables |= study_tables(trials, shortest_s=None, longest_s=None, as_meant=())
    return Study(design, trials, fits, tables)


def typical_study(**design_fields):
    experiments = {"1": {"subjects": 3, "slots": 6}, "2": {"subjects": 2, "slots": 12}}
    return build({"experiments": experiments, "trials_per_set_size": 40}, **design_fields)


def colour_study():
    """A feature with a period of 360°, and a choice between the target and one foil."""
    settings = {
        "experiments": {"": {"subjects": 2, "slots": 4}},
        "conditions": [""],
        "tasks": ["localization"],
        "set_sizes": [4],
        "trials_per_set_size": 120,
    }
    return build(settings, change=as_colour_pairs, feature="colour", period_deg=360)


def as_colour_pairs(trials):
    target, foil = trials["target_location"], trials["target_location"] % 4 + 1
    response = target.where(trials["response"] == target, foil)
    return trials.assign(option_1=target, option_2=foil, response=response, period_deg=360)


def awkward_study():
    """Hostile labels, more conditions and set sizes than fit, and a subject who missed a task."""
    settings = {
        "experiments": {"$x_1$ / é": {"subjects": 2, "slots": 32}},
        "conditions": HOSTILE,
        "set_sizes": [1, 2, 3, 4, 8, 12, 16, 32],
        "trials_per_set_size": 8,
    }
    keep = "not (subject == '2' and task == 'detection' and condition == '_hidden')"
    return build(settings, keep)


def bare_study():
    """One subject, one task, one model, no labels, no reaction times and at most two items."""
    settings = {
        "experiments": {"": {"subjects": 1, "slots": 2}},
        "conditions": [""],
        "tasks": ["detection"],
        "set_sizes": [1, 2],
        "trials_per_set_size": 60,
        "response_times": False,
    }
    return build(settings, models=("optimal",))


def rivals_study():
    """Models with many parameters, and a condition too thin for the regressions."""
    settings = {
        "experiments": {"": {"subjects": 2, "slots": 4}},
        "conditions": ["full", "thin"],
        "set_sizes": [2, 4],
        "trials_per_set_size": 40,
    }
    models = ("optimal", "max_d+constant+equal", "min_distance+noise+lapse+power+swap")
    return build(
        settings,
        "condition == 'full' or index % 4 == 0",
        models=tuple(Model.parse(model).name for model in models),
        settings={"fitting": {"fixed": {"lapse": 0.02}}},
    )


STUDIES = {
    "typical": typical_study,
    "awkward": awkward_study,
    "bare": bare_study,
    "rivals": rivals_study,
    "colour": colour_study,
}


@cache
def study_named(name):
    return STUDIES[name]()


def drawn_texts(figure):
    """Only those that reach the page: axes also hold ticks that lie outside their range."""
    texts, original = {}, Text.draw

    def record(text, renderer):
        original(text, renderer)
        if text.get_visible() and text.get_text():
            texts[text] = text.get_window_extent(renderer).padded(-0.5)

    with pytest.MonkeyPatch.context() as patch, house_style():
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return texts


def faults(figure):
    texts = drawn_texts(figure)
    for text, box in texts.items():
        if text.get_fontsize() < 7:
            yield f"{text} is too small"
        if not (figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1)):
            yield f"{text} is cut off"
        if text in figure.texts and any(ax.axison and box.overlaps(ax.bbox) for ax in figure.axes):
            yield f"{text} lies over a panel"
    for (one, first), (other, second) in combinations(texts.items(), 2):
        if first.overlaps(second):
            yield f"{one} overlaps {other}"
    for ax in figure.axes:
        for line in ax.lines:
            if np.isnan(line.get_xydata()[:, 1]).all():
                continue  # Seaborn's way of drawing no error bar for a single subject.
            is_gap = np.isnan(line.get_xydata()[:, 1]) & is_intervals(line)
            points = line.get_transform().transform(line.get_xydata()[~is_gap])
            if not all(ax.bbox.padded(0.5).contains(*point) for point in points):
                yield f"{line} leaves its panel or is not finite"


def print_faults(study, entries):
    """What a journal would object to in each of these figures of a simulated study."""
    found = {}
    for entry in entries:
        figure, values = study.draw(entry.name)
        width, height = figure.get_size_inches() * MM_PER_INCH
        assert width == pytest.approx(170)
        assert height <= 205 or entry.kind == "subject", entry.name
        assert "simulated data" in [text.get_text() for text in figure.texts]
        assert len(values) and set(values["data"]) == {"simulated data"}, entry.name
        letters = {text.get_text() for text in figure.texts if text.get_weight() == "bold"} - {""}
        if "(A)" in entry.caption and entry.tables:
            lettered = {letter for letter in "ABCDE" if f"({letter}" in entry.caption}
            assert lettered <= letters <= lettered | {"D"}, entry.name
        found[entry.name] = list(faults(figure))
    return {name: listed for name, listed in found.items() if listed}


def mean_and_sem(values):
    values = list(values)
    return statistics.mean(values), statistics.stdev(values) / len(values) ** 0.5


def markers(ax, marker=None):
    lines = [line for line in ax.lines if line.get_marker() != "None"]
    return np.concatenate(
        [each.get_xydata() for each in lines if marker in (None, each.get_marker())]
    )


def is_intervals(line):
    """Whether it is vertical strokes, with a gap after each."""
    x, y = line.get_xydata().T
    return len(y) % 3 == 0 and np.isnan(y[2::3]).all() and (x[::3] == x[1::3]).all()


def intervals(ax):
    ours = [line.get_ydata().reshape(-1, 3)[:, :2] for line in filter(is_intervals, ax.lines)]
    return np.vstack(ours + [line.get_ydata() for line in ax.lines if len(line.get_ydata()) == 2])


def holds(rows, row):
    return np.isclose(rows, row).all(axis=1).any()
