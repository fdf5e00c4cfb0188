import pandas as pd
import pytest

import searchfit as sf

BIDS = (
    "participant_id\tage\tgroup\nsub-01\t23\tcontrol\nsub-02\t61.5\tpatient\nsub-03\t40\tcontrol\n"
)
EUROPEAN = (
    "Sample\n\nSubject;age;group;name\n3;40; control ;José\n1;23;control;A\n2;61,5;patient;B\n"
)


@pytest.fixture(scope="module")
def trials():
    return sf.example_trials().groupby("subject").head(2)


def joined(trials, tmp_path, content, name="participants.tsv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return sf.with_participants(trials, path, **options)


@pytest.mark.parametrize(
    "content",
    [
        BIDS,
        BIDS.encode("utf-16"),
        "\ufeff" + BIDS.replace("\t", ",").replace("\n", "\r\n") + ",,\r\n",
        EUROPEAN.encode("windows-1252"),
        BIDS + "sub-04\twithdrew\tpatient\n",
    ],
    ids=["bids", "utf-16", "excel-csv", "european", "excluded"],
)
def test_tables_as_people_save_them_give_the_same_columns(trials, tmp_path, content):
    table = joined(trials, tmp_path, content, "people.csv", columns=["age", "group"])
    assert table["age"].tolist() == [23, 23, 61.5, 61.5, 40, 40]
    assert table["group"].tolist() == ["control"] * 2 + ["patient"] * 2 + ["control"] * 2
    assert list(table.columns) == [*trials.columns, "age", "group"]


@pytest.mark.parametrize("incomes", ["1.5\n1,200\n3", "950\n1,200\n800"])
def test_a_comma_that_may_mark_thousands_is_not_read_as_a_decimal_one(trials, tmp_path, incomes):
    rows = [f"{subject}\t{income}\n" for subject, income in enumerate(incomes.split(), start=1)]
    table = joined(trials, tmp_path, "".join(["subject\tincome\n", *rows]))
    with pytest.raises(sf.InputError, match="income holds the text '1,200'"):
        sf.Likelihood(table, "optimal+constant", formulas="J ~ income")


def test_a_workbook_may_hold_other_sheets(trials, tmp_path):
    with pd.ExcelWriter(tmp_path / "people.xlsx") as book:
        pd.DataFrame({"note": ["ask Ann"]}).to_excel(book, sheet_name="notes", index=False)
        pd.DataFrame({"ID": [3, 2, 1], "age": [40, 61, 23]}).to_excel(book, index=False)
    table = sf.with_participants(trials, tmp_path / "people.xlsx")
    assert table["age"].tolist() == [23, 23, 61, 61, 40, 40]


def test_labels_that_differ_only_in_zeros_are_matched_exactly(trials, tmp_path):
    own = trials.replace({"subject": {"2": "01", "3": "001"}})
    table = joined(own, tmp_path, "subject,age\n001,3\n1,1\n01,2\n")
    assert table["age"].tolist() == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BIDS.replace("sub-02", "sub-20"), "no row for 1 subject .*'2'.*lists 'sub-20'"),
        (BIDS + "sub-02\t62\tpatient\n", "'2' has 2 rows"),
        (BIDS + "\t62\tpatient\n", "holds 62, patient names no subject"),
        (BIDS.replace("participant_id", "person"), "no column names the people"),
        (BIDS.replace("group", "age"), "two columns are named age"),
        (
            BIDS.replace("group", "task"),
            "'1' has the task 'control', but 'detection' in the trials",
        ),
        ("participant_id\tage\n", "lists nobody"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(trials, tmp_path, content, cause):
    with pytest.raises(sf.InputError, match=f"participants.tsv: .*{cause}"):
        joined(trials, tmp_path, content)


def test_a_label_in_two_experiments_needs_a_row_for_each(trials):
    both = pd.concat([trials.assign(experiment="a"), trials.assign(experiment="b")])
    people = pd.DataFrame({"subject": [1, 2, 3], "age": [20, 30, 40]})
    with pytest.raises(sf.InputError, match="Add a column `experiment`"):
        sf.with_participants(both, people)
    people = pd.concat([people.assign(experiment="b", age=50), people.assign(experiment="a")])
    assert sf.with_participants(both, people)["age"].tolist()[4:8] == [40, 40, 50, 50]


def test_a_blank_stops_only_a_formula_that_names_it(trials, tmp_path):
    table = joined(trials, tmp_path, BIDS.replace("patient", "n/a"))
    sf.Likelihood(table, "optimal+constant", formulas="J ~ age")
    with pytest.raises(sf.InputError, match=r"group is blank .* subject '2'"):
        sf.Likelihood(table, "optimal+constant", formulas="J ~ group")
