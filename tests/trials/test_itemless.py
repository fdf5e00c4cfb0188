"""Tables of set sizes and times, with no record of the items."""

import numpy as np
import pandas as pd
import pytest

import searchfit as sf
from searchfit.cli.main import main
from searchfit.fitting.gate import gate
from searchfit.trials.diagnostics import diagnose
from searchfit.trials.reading import load_trials


@pytest.fixture
def table():
    rng, count = np.random.default_rng(1), 4000
    size, present = rng.choice([4, 40, 400], count), rng.integers(2, size=count)
    return pd.DataFrame(
        {
            "subject": np.repeat(["a", "b"], count // 2),
            "set_size": size,
            "target_present": present,
            "response": present ^ (rng.random(count) < 0.05),
            "rt_s": (0.4 + 0.004 * size * (2 - present) * rng.gamma(6, 1 / 6, count)).round(3),
        }
    )


@pytest.fixture
def read(tmp_path):
    def read(table, **mapping):
        table.to_csv(tmp_path / "trials.csv", index=False)
        return load_trials(tmp_path / "trials.csv", mapping)

    return read


def found(trials):
    return [each.name for each in diagnose(sf.check_trials(trials))]


def test_a_file_and_a_frame_give_one_sound_table_that_reads_back(table, read):
    checked = sf.check_trials(table)
    assert checked["set_size"].max() == 400
    assert set(checked["task"]) == {"detection"}
    assert found(checked) == []
    pd.testing.assert_frame_equal(read(table).trials, checked)
    pd.testing.assert_frame_equal(read(checked).trials, checked)


def test_check_describes_it(table, read, tmp_path, capsys):
    read(table)
    main(["check", str(tmp_path / "trials.csv")])
    printed = " ".join(capsys.readouterr().out.split())
    assert "Set sizes 4, 40, 400, with no record of the items" in printed
    assert "Nothing looks wrong" in printed


def test_correct_stands_for_the_response(table, read):
    scored = table.assign(correct=table["response"] == table["target_present"])
    for trials in (sf.check_trials(scored.drop(columns="response")), read(scored).trials):
        assert trials["response"].equals(table["response"])


@pytest.mark.parametrize("keys", [{}, {"response": "left"}, {"response": 0, "target_present": 1}])
def test_with_a_target_on_every_trial_the_keys_are_not_the_answer(table, read, keys):
    correct = (np.arange(len(table)) != 7).astype(int)
    compound = table[["subject", "set_size", "rt_s"]].assign(correct=correct, **keys)
    for trials in (sf.check_trials(compound), read(compound).trials):
        assert trials["target_present"].all()
        assert trials["response"].tolist() == correct.tolist()
        assert found(trials) == []


@pytest.mark.parametrize(("name", "codes"), [("Targ_Pres", [0, 1]), ("kind", ["absent", "there"])])
def test_presence_under_another_name_is_not_overlooked(table, read, name, codes):
    hidden = table.drop(columns=["target_present", "response"]).assign(correct=1)
    hidden[name] = np.take(codes, table["target_present"])
    with pytest.raises(sf.InputError, match=f"column `{name}`"):
        gate(read(hidden).trials, [])


def test_milliseconds_are_converted_where_the_name_says_so_and_else_refused(table, read):
    in_ms = table.assign(rt_s=(1000 * table["rt_s"]).round())
    with pytest.raises(sf.InputError, match="looks like milliseconds"):
        read(in_ms)
    for reading in (read(in_ms, rt_unit="ms"), read(in_ms.rename(columns={"rt_s": "rt_ms"}))):
        assert np.allclose(reading.trials["rt_s"], table["rt_s"])
    with pytest.raises(sf.InputError, match="time_unit"):
        gate(read(table.round(2), rt_unit="ms").trials, [])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(set_size=2.5), "is not a number of items"),
        (lambda t: t.assign(set_size=0), "is not a number of items"),
        (lambda t: t.assign(target_present=2), "must be 0 or 1"),
        (lambda t: t.assign(rt_s=np.nan), "No trial has a response time"),
        (lambda t: t.drop(columns="rt_s"), "need their items"),
        (lambda t: t.drop(columns="target_present"), "no column '?target_present"),
        (lambda t: t.assign(deadline_s=3000), "is no deadline"),
    ],
)
def test_faults_are_named(table, read, change, message):
    for check in (sf.check_trials, read):
        with pytest.raises(sf.InputError, match=message):
            check(change(table))


def test_the_usual_miscodings_are_found(table):
    assert "reversed_keys" in found(table.assign(response=1 - table["response"]))
    assert "copies" in found(pd.concat([table, table]))
    assert "presence" in found(table.assign(condition=table["target_present"]))


@pytest.mark.parametrize("call", [lambda t: sf.fit(t, "optimal"), sf.curves])
def test_what_needs_items_says_so(table, call):
    with pytest.raises(sf.InputError, match="needs the value of every item"):
        call(table.query("subject == 'a'"))


@pytest.mark.parametrize("scored", [False, True])
def test_a_deadline_is_noticed_and_stops_only_models_of_times(table, scored):
    cut = table.assign(rt_s=table["rt_s"].clip(upper=3.5)) if scored else table.query("rt_s < 3.5")
    assert found(cut) == ["deadline"]
    assert gate(sf.check_trials(cut), []) == []
    with pytest.raises(sf.InputError, match=r"end abruptly at 3\.5 s"):
        gate(sf.check_trials(cut), ["guided"])


def test_answers_past_a_declared_deadline_count_as_none(table, read):
    reading = read(table, constants={"deadline_s": 3.5})
    assert reading.n_unanswered == (table["rt_s"] >= 3.5).sum() > 0
    assert found(reading.trials) == []
    with pytest.raises(sf.InputError, match="not before deadline_s"):
        sf.check_trials(table.assign(deadline_s=3.5))
