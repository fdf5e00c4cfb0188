"""A study's formulas, from its settings to its fits and its hierarchical results."""

import numpy as np
import pandas as pd
import pytest

import searchfit as sf
from searchfit.analyses.posterior import figures, section
from searchfit.analyses.posterior.files import TABLES
from searchfit.analyses.posterior.results import load
from searchfit.cli.fit import fit
from searchfit.design import Design
from searchfit.documents.parts import walk
from searchfit.pipeline.posterior_steps import gathered, write_result
from searchfit.pipeline.project import checked
from searchfit.pipeline.staging import stage
from searchfit.settings import StudySettings
from searchfit.tables import read_table, write_table

TRUTH = {"J2": 20, "J4": 10, "tau": 10, "J:condition[hard]": -0.8}


@pytest.fixture(scope="module")
def trials(make_trials):
    shown = make_trials(3, conditions=["easy", "hard"], tasks=["localization"])
    shown = pd.concat([shown] * 4).drop(columns="trial")
    shown = shown.assign(cue=np.resize(["a", "b", "c", "a", "b"], len(shown)))
    return sf.simulate(shown, "optimal", TRUTH, seed=1, formulas="J ~ condition")


def staged(folder, trials, **settings):
    write_table(trials, folder / "data/trials.csv")
    people = "participant_id,age,name\nsub-01,20,Ann\nsub-02,45,Bo\nsub-03,60,Cy\nsub-04,9,Di\n"
    (folder / "data/people.csv").write_text(people)
    files = {"files": str(folder / "data"), "participants": str(folder / "data/people.csv")}
    stage("study", checked(StudySettings, files | settings, "study"), folder / "out")
    return Design.load(folder / "out/design.json")


def test_only_the_columns_that_formulas_name_reach_the_results(tmp_path, trials):
    design = staged(tmp_path, trials, formulas="J ~ cue + age + previous_correct")
    columns = set(read_table(tmp_path / "out/trials.csv"))
    assert {"age", "previous_correct"} <= columns
    assert "name" not in columns
    assert not design.pooled
    assert "1 subject without trials" in design.notes[-1]


@pytest.mark.parametrize("column", ["condition", "load"])
def test_a_formula_that_tells_conditions_apart_pools_them(tmp_path, trials, column):
    loaded = trials.assign(load=np.where(trials["condition"] == "hard", 1, 0))
    design = staged(tmp_path, loaded, formulas=f"J ~ {column}")
    assert [each.condition for each in design.datasets] == [""] * 3
    own = read_table(tmp_path / f"out/trials/{next(iter(design.datasets)).path}.csv")
    assert set(own["condition"]) == {"easy", "hard"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"formulas": "J ~ cue +"}, "cannot be read"),
        ({"formulas": "J ~ __import__('os')"}, "cannot be read"),
        ({"formulas": "lapse ~ cue"}, "none of the models"),
        ({"formulas": "p_present ~ cue"}, "no trial depends on p_present"),
        ({"formulas": "J ~ kue"}, "kue.*cue"),
        ({"formulas": "J ~ Age"}, "its column is 'age'"),
        ({"formulas": "J ~ age + name"}, "cannot tell"),
        ({"formulas": "tau ~ age", "fitting": {"fixed": {"tau": 5}}}, "tau is fixed for all"),
        ({"formulas": "J ~ cue", "fitting": {"fixed": {"J:cue": 0}}}, "no effect 'J:cue'"),
        ({"posterior": {"priors": {"lapse": [0.01, 0.1]}}}, "none of the models has"),
        ({"posterior": {"priors": {"J": [0, 10]}}}, "Under `posterior`.*both above 0"),
        ({"posterior": {"priors": {"J:cue": [-1, 1]}}}, "Under `posterior`.*prior for J:cue"),
        ({"posterior": {"formulas": "J ~ kue"}}, "Under `posterior`.*kue.*cue"),
    ],
)
def test_a_bad_formula_is_refused_before_any_fit(tmp_path, trials, settings, cause):
    with pytest.raises(sf.InputError, match=cause):
        staged(tmp_path, trials, **settings)


def test_every_subject_needs_the_reference_level(tmp_path, trials):
    lacking = trials.query("subject != '2' or cue != 'a'")
    with pytest.raises(sf.InputError, match=r"subject '2'.*C\(cue, b\)"):
        staged(tmp_path, lacking, formulas="J ~ cue")
    assert staged(tmp_path, lacking, formulas="J ~ C(cue, b)").formulas


def test_the_command_fits_conditions_together_and_tests_their_effect(tmp_path, trials, capsys):
    write_table(trials.query("subject != '3' or condition == 'hard'"), tmp_path / "trials.csv")
    outputs = {"csv": tmp_path / "fits.csv", "plot": tmp_path / "fits.png"}
    given = {"study": None, "models": ["optimal"], "cores": 1, "formulas": ["J ~ condition"]}
    fit([str(tmp_path / "trials.csv")], **given, **outputs)
    fits = read_table(outputs["csv"])
    assert fits["condition"].tolist() == [""] * 3
    assert fits["formulas"].tolist() == ["J ~ condition", "J ~ condition", ""]
    mine = sf.fit(trials.query("subject == '1'"), "optimal", formulas="J ~ condition")
    assert fits.loc[0, list(TRUTH)].to_dict() == pytest.approx(mine.params)
    assert "J:condition[hard] within" in " ".join(capsys.readouterr().out.split())


def test_an_unconverged_fit_is_marked_in_every_table_figure_and_finding(tmp_path, trials):
    few = trials.groupby(["subject", "condition"]).head(60)
    models = ["optimal", "optimal+equal"]
    staged(tmp_path, few, models=models, formulas="J ~ condition")
    folders = {model: tmp_path / model for model in models}
    for model, folder in folders.items():
        short = sf.sample(few, model, formulas="J ~ condition", chains=2, max_draws=20, cores=1)
        write_result(short, folder, with_loo=True)
    tables = gathered(folders)
    for name in TABLES:
        assert not tables[name]["converged"].any()
        write_table(tables[name], tmp_path / f"out/posterior/tables/{name}.csv")
    results = load(tmp_path / "out/posterior")
    written = section.section(results)
    assert written.headline.endswith("(not converged).")
    unmarked = [e.name for own in walk([written]) for e in own.floats if "not conv" not in e.title]
    assert unmarked == ["priors"]
    assert all("NOT CONVERGED" in e.page(results.tables).note for e in figures.figures(results))
    assert set(tables["comparison"]["model"]) == set(models)
