"""The public calls, as a user makes them."""

import re
import runpy
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import searchfit as sf
from searchfit.figures.overview import save_fits_plot
from searchfit.tables import write_table
from tests.figures.support import markers

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

GROUP = "experiment == '1' and task == 'detection'"
CELL = f"{GROUP} and condition == 'memory'"


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("agg")
    pyplot.close("all")
    yield
    pyplot.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().texts]


def test_plots_draw_on_the_users_axes_and_leave_their_settings(studies):
    tables = studies("typical").tables
    before = dict(matplotlib.rcParams)
    axes = Figure().subplots(1, 4)
    model = tables["model_curves"].query(f"{CELL} and model == 'optimal' and fit_task == 'joint'")
    returned = [
        sf.plot_curves(tables["curves"].query(CELL), model, by="td_mean", ax=axes[0]),
        sf.plot_factor_importance(tables["factor_importance"].query(GROUP), ax=axes[1]),
        sf.plot_parameters(tables["fits"].query(f"{GROUP} and model == 'optimal'"), ax=axes[2]),
        sf.plot_model_comparison(tables["model_comparison"].query(GROUP), ax=axes[3]),
    ]
    assert returned == list(axes)
    assert dict(matplotlib.rcParams) == before
    assert not pyplot.get_fignums()
    assert legend(axes[0]) == ["N = 3", "N = 4", "N = 6"]
    assert axes[0].get_xlabel() == "T–D mean (°)"
    assert legend(axes[2]) == ["Perception", "Memory"]
    expected = tables["model_comparison"].query(f"{GROUP} and criterion == 'aic'")["sum"]
    assert [bar.get_height() for bar in axes[3].patches] == pytest.approx(expected.tolist())


def test_plots_of_simulated_trials_say_so_and_no_others_do():
    simulated = sf.example_trials().query("task == 'localization'")
    for trials, label in ((simulated, "simulated data"), (simulated.drop(columns="simulated"), "")):
        own = trials.query("subject == '1'")
        fits = sf.fits_table([sf.fit(own, model) for model in ("optimal", "optimal+lapse")])
        plots = [
            sf.plot_curves(sf.curves(trials)),
            sf.plot_factor_importance(sf.factor_importance(trials)),
            sf.plot_parameters(fits.query("model == 'optimal'")),
            sf.plot_model_comparison(sf.compare_models(fits)),
        ]
        assert [ax.get_title("right") for ax in plots] == [label] * 4


def test_plots_leave_the_users_random_numbers_alone(studies):
    fits = studies("typical").tables["fits"].query(f"{GROUP} and model == 'optimal'")
    before = np.random.get_state()  # noqa: NPY002
    sf.plot_parameters(fits)
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def test_labels_stay_text(studies):
    fits = studies("awkward").tables["fits"].query("task == 'joint' and model == 'optimal'")
    ax = sf.plot_parameters(fits, "tau")
    ax.figure.draw_without_rendering()
    assert legend(ax)[:2] == ["\\$\\bad{\\$ 50% & more_", "_hidden"]
    assert legend(ax)[-1] == "Estimate on a bound"


def test_tables_may_be_read_back_by_plain_pandas(studies, tmp_path):
    tables = studies("bare").tables
    for name in ("curves", "fits"):
        write_table(tables[name], tmp_path / f"{name}.csv")
    ax = sf.plot_curves(pd.read_csv(tmp_path / "curves.csv"), measure="false_alarm_rate")
    assert legend(ax) == ["N = 1", "N = 2"]
    ax = sf.plot_parameters(pd.read_csv(tmp_path / "fits.csv"), "p_present")
    assert ax.lines[0].get_ydata() == pytest.approx(tables["fits"]["p_present"].tolist())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: sf.plot_curves(s.trials), "from searchfit.curves"),
        (lambda s: sf.plot_curves(s.tables["curves"].query(GROUP)), "more than one condition"),
        (lambda s: sf.plot_curves(s.tables["curves"].query("subject == 1")), "no rows"),
        (lambda s: sf.plot_curves(s.tables["curves"].query(CELL), by="mintd"), "'min_td'"),
        (
            lambda s: sf.plot_curves(
                s.tables["curves"].query(CELL), s.tables["model_curves"].query(CELL)
            ),
            "more than one model",
        ),
        (
            lambda s: sf.plot_parameters(
                s.tables["fits"].query(f"{GROUP} and model == 'optimal'"), "alpha_detection"
            ),
            "Choose from J, tau, p_present",
        ),
        (lambda s: sf.plot_factor_importance(s.tables["factor_importance"]), "one experiment"),
        (lambda s: sf.plot_fits(s.trials, s.tables["fits"]), "results of searchfit.fit"),
        (lambda s: sf.plot_fits(s.trials.query("subject == '2'"), s.fits[0]), "subject '1'"),
        (lambda s: save_fits_plot(s.trials, s.fits, "plot.doc"), ".pdf, .png, .svg"),
    ],
)
def test_bad_input_names_the_cause(studies, call, message):
    with pytest.raises(sf.InputError, match=re.escape(message)):
        call(studies("typical"))
    assert not pyplot.get_fignums()


def test_plot_fits_shows_only_the_trials_that_were_fitted(studies, tmp_path):
    study = studies("typical")
    fit = study.fits[0]
    figure = sf.plot_fits(study.trials, fit)
    own = study.trials.query(
        "experiment == @fit.experiment and subject == @fit.subject "
        "and condition == @fit.condition and task == 'detection'"
    )
    accuracy = (own["response"] == own["target_present"]).groupby(own["set_size"]).mean()
    assert len(figure.axes) == 5
    assert markers(figure.axes[0])[:, 1] == pytest.approx(accuracy.tolist())
    save_fits_plot(study.trials, [fit], tmp_path / "plot.SVG")
    assert "simulated data" in (tmp_path / "plot.SVG").read_text()


def test_the_gallery_shows_each_public_plot():
    """CI draws it when it builds the manual."""
    examples = runpy.run_path(str(Path(__file__).parents[2] / "docs/gallery.py"))["EXAMPLES"]
    shown = re.findall(r"sf\.(plot_\w+)", "".join(examples.values()))
    assert set(shown) == {name for name in dir(sf) if name.startswith("plot_")}
