"""The paper's figures, drawn for a small simulated study of its design."""

from dataclasses import replace

import numpy as np
import pytest

from searchfit.analyses import registry
from searchfit.figures import render
from searchfit.figures.gabor import gabor
from searchfit.papers.mihali_ma import display_theory, observer_theory
from searchfit.papers.mihali_ma.client import PAPER
from searchfit.papers.mihali_ma.figures import numbered
from tests.figures.support import faults, holds, mean_and_sem, print_faults, study_named

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def study():
    plain = study_named("typical")
    fits = plain.tables["fits"]
    tables = plain.tables | {
        "decision_regions": observer_theory.decision_regions(),
        "search_surface": observer_theory.search_surface(20_000),
        "min_td_distribution": display_theory.min_td_distribution(),
        "statistic_distributions": display_theory.statistic_distributions(
            list(display_theory.sample_statistics())
        ),
        "fit_audit": fits[["experiment", "subject", "condition", "task", "model"]].assign(
            gain=np.geomspace(0.01, 60, len(fits)),
            flattery=np.linspace(-3, 27, len(fits)),
            published_J6=1.1,
            our_J6=np.geomspace(0.01, 600, len(fits)),
        ),
    }
    return replace(plain, design=replace(plain.design, paper=PAPER.name), tables=tables)


def test_the_papers_design_gets_the_papers_numbers(study):
    numbers = [f"fig_{n:02}" for n in range(1, 11)] + [f"fig_A{n:02}" for n in range(1, 17)]
    simulated = registry.figures(study.design)
    human = registry.figures(replace(study.design, simulated=False, has_true_parameters=False))
    assert [entry.name for entry in simulated] == [*numbers, "search_surface", "recovery"]
    assert [entry.name for entry in human] == [*numbers, "search_surface", "fit_audit"]
    assert all(entry.caption.startswith("Simulated data.") for entry in simulated)
    assert not any("Simulated data" in entry.caption for entry in human)


def test_figures_are_fit_to_print(study):
    shapes = {(e.kind, e.task, e.caption.count("(")): e for e in study.entries()}
    assert print_faults(study, shapes.values()) == {}


def test_the_audit_is_fit_to_print(study):
    *_, audit = numbered.figures(replace(study.design, simulated=False))
    figure, values = render.draw(audit.page(study.tables), simulated=False)
    assert list(faults(figure)) == []
    assert sorted(values["gain"].dropna()) == sorted(study.tables["fit_audit"]["gain"])


@pytest.mark.parametrize(
    ("name", "axes", "wanted"),
    [
        ("fig_06", 2, ("1", "detection", "optimal", "detection")),
        ("fig_07", 0, ("1", "detection", "optimal+noise", "detection")),
        ("fig_08", 2, ("1", "detection", "optimal", "joint")),
        ("fig_09", 4, ("2", "localization", "optimal", "joint")),
    ],
)
def test_bands_come_from_the_fit_that_the_caption_names(study, name, axes, wanted):
    table = study.tables["model_curves"].set_index(["experiment", "task", "model", "fit_task"])
    rows = (
        table.sort_index()
        .loc[wanted]
        .query(
            "condition == 'perception' and binned_by == 'min_td' and measure == 'accuracy' "
            "and set_size == 2 and bin == 1"
        )
    )
    mean, sem = mean_and_sem(rows["value"])
    ax = study.draw(name)[0].axes[axes]
    lines = [line.get_xydata() for line in ax.lines if line.get_marker() == "None"]
    bands = [band.get_xy() for band in ax.patches]
    assert holds(np.concatenate(lines), [7.5, mean])
    assert holds(np.concatenate(bands), [7.5, mean + sem])


@pytest.mark.parametrize("orientation", [0, 30, -60])
def test_a_gabor_has_the_papers_frequency_and_leans_clockwise(orientation):
    patch = gabor(orientation, pixels=131)
    power = np.abs(np.fft.rfft2(patch, (2048, 2048)))
    row, column = np.unravel_index(power.argmax(), power.shape)
    down, right = np.fft.fftfreq(2048, 1.3 / 130)[[row, column]]
    assert np.hypot(down, right) == pytest.approx(2.85, abs=0.05)
    assert np.degrees(np.arctan2(down, right)) == pytest.approx(orientation, abs=1)
