"""The tables, files and plots of a posterior, on simulated subjects with known effects."""

import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot

import searchfit as sf
from searchfit.figures import posterior as plots
from searchfit.figures.render import draw
from searchfit.posterior.diagnostics import arviz
from searchfit.tables import read_table, write_table


@pytest.fixture(scope="module")
def unfinished(cued):
    """Without the cue, too."""
    return sf.sample(cued, "optimal", fixed={"tau": 5}, chains=2, max_draws=60, cores=1)


def test_effects_within_and_between_subjects_are_recovered(posterior):
    rows = posterior.summary.set_index("name")
    # A third of the subjects are patients, and J4 is for the sample's mean.
    for name, true in {"J4": 12 * np.exp(-0.5), "J:cue": 1.2, "J:group[patient]": -1.5}.items():
        assert rows.loc[name, "lower"] < true < rows.loc[name, "upper"]
    assert rows.loc["J:cue", "lower"] > 0 > rows.loc["J:group[patient]", "upper"]
    assert list(rows.index[3:]) == ["sd(J4)", "sd(J:cue)"]
    precisions = posterior.subjects.query("name == 'J4'")["median"]
    np.testing.assert_allclose(np.log(precisions / 12), [0, 0, 0, 0, -1.5, -1.5], atol=0.6)
    assert "centred" in repr(posterior)


def test_arviz_finds_the_stored_draws_converged(posterior, tmp_path):
    posterior.save(tmp_path / "draws.nc")
    theirs = arviz.summary(arviz.from_netcdf(tmp_path / "draws.nc"), round_to="none")
    assert posterior.converged and len(theirs) == len(posterior.diagnostics)
    assert theirs["r_hat"].max() < 1.01 and theirs[["ess_bulk", "ess_tail"]].min(axis=None) > 400
    ours = posterior.summary.set_index("name")[["mean", "r_hat"]]
    np.testing.assert_allclose(theirs.loc[ours.index, ours.columns], ours)


def test_an_unconverged_result_says_so_everywhere(unfinished):
    assert "NOT CONVERGED" in repr(unfinished) and "NOT CONVERGED" in unfinished._repr_html_()
    for table in (unfinished.summary, unfinished.subjects, unfinished.traces(), unfinished.loo()):
        assert not table["converged"].any()
    assert unfinished.to_arviz().posterior.attrs["converged"] == 0
    for plot in (plots.plot_forest, plots.plot_trace, plots.plot_predictive):
        figure = plot(unfinished)
        texts = [text.get_text() for text in figure.texts]
        assert plots.UNCONVERGED in texts and "simulated data" in texts
        pyplot.close(figure)


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_loo_is_arvizs_own(unfinished):
    hierarchy, values = unfinished.hierarchy, unfinished.to_arviz().posterior["subjects"]
    likelihood = sf.Likelihood(hierarchy.trials.iloc[hierarchy.rows[2]], "optimal")
    terms = [
        [np.log(likelihood.probabilities({"J4": each, "tau": 5})) for each in chain]
        for chain in values.to_numpy()[:, :, 2, 0]
    ]
    theirs = arviz.loo(arviz.from_dict(log_likelihood={"y": terms}), pointwise=True, reff=1)
    ours = unfinished.loo().query("subject == '3'")
    np.testing.assert_allclose(ours["elpd_loo"], theirs.loo_i)
    assert ours["p_loo"].sum() == pytest.approx(theirs.p_loo)


def test_loo_prefers_the_model_that_answered(posterior, unfinished, cued):
    best, worse = sf.compare_posteriors([unfinished, posterior]).to_dict("records")
    assert best["model"] == "optimal; J ~ cue + group" and best["n_doubtful"] == 0
    assert worse["difference"] < -2 * worse["se"] < 0 and not worse["converged"]
    fewer = sf.sample(cued.head(240), "optimal", fixed={"tau": 5}, chains=2, max_draws=20, cores=1)
    with pytest.raises(sf.InputError, match="different trials"):
        sf.compare_posteriors([posterior, fewer])


def test_predictions_follow_the_trials_and_plots_follow_stored_tables(posterior, cued, tmp_path):
    predictive = posterior.predictive()
    correct = cued.eval("response == target_location")
    each = correct.groupby([cued["cue"], cued["group"], cued["subject"]]).mean()
    np.testing.assert_allclose(predictive["observed"], each.groupby(level=[0, 1]).mean())
    assert predictive["observed"].between(predictive["lower"], predictive["upper"]).all()
    assert (predictive["upper"] - predictive["lower"]).max() < 0.3

    def stored(table):
        write_table(table, tmp_path / "table.csv")
        return read_table(tmp_path / "table.csv")

    _, values = draw(plots.predictive_page(stored(predictive)), simulated=True)
    assert values["panel"].nunique() == 4 and "note" not in values
    forest = plots.forest_page(stored(posterior.summary), stored(posterior.subjects))
    assert draw(forest, simulated=True)[1].groupby("name").size().to_dict() == {
        "J4": 7,
        "J:cue": 7,
        **dict.fromkeys(["J:group[patient]", "sd(J4)", "sd(J:cue)"], 1),
    }


def test_the_population_draws_mazyars_subject_back_from_the_bound(data_dir):
    """The manual's figures, to within the error of this shorter run."""
    manual = (Path(__file__).parents[2] / "docs/posterior.md").read_text(encoding="utf-8")
    own, typical = map(float, re.findall(r"is about (\d+) \(\d+ to", manual))
    trials = sf.read_trials(data_dir / "mazyar-2013/uniform.csv")
    assert sf.fit(trials.query("subject == 'M13'"), "optimal+lapse").params["tau"] > 999
    short = sf.sample(trials, "optimal+lapse", seed=1, chains=2, max_draws=500, cores=1)
    taus = short.subjects.query("name == 'tau'").set_index("subject")["median"]
    assert taus["M13"] == pytest.approx(own, rel=0.15)
    assert short.draws["tau"].mean() == pytest.approx(typical, rel=0.15)
