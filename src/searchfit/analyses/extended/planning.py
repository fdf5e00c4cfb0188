"""How large a new study would have to be."""

from collections.abc import Sequence

import pandas as pd

from searchfit.analyses.extended.results import CRITERIA, by_task
from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.keys import values_of
from searchfit.documents.parts import Figure, Line, Section, Table, sectioned
from searchfit.documents.prose import Row, listed, percent, records
from searchfit.figures.names import TASKS
from searchfit.stats.limits import MARGIN, POWER

_OFTEN_MISLED = 0.25
_PLAN = ["task", "criterion", "n_trials"]


def section(results: Results, figures: Sequence[Figure]) -> Section:
    def line(row: Row) -> Line:
        sizes = records(results.table("subjects_needed", **row))
        return [CRITERIA[row["criterion"]], *map(_with_range, sizes)]

    needed = pd.concat(results.table("subjects_needed", task=task) for task in TASKS)
    table = Table(
        name="subjects-needed",
        title="Subjects needed to tell two models apart",
        caption="The fewest subjects with whom the summed criterion favours the true model by "
        f"{MARGIN:g} or more in {percent(POWER)} of studies, whichever model is true. The range "
        "follows the 95% interval of that share. A dash means that the simulations show no size "
        "to be enough.",
        header=["Criterion", *(f"{count:,} trials" for count in needed["n_trials"].unique())],
        lines=sectioned(needed[_PLAN[:2]].drop_duplicates(), lambda row: TASKS[row["task"]], line),
        stubs=1,
    )
    shares = dict.fromkeys(["power", "power_low", "power_high"], percent)
    return Section(
        name="extended/planning",
        title="How large should a new study be?",
        paragraphs=by_task(results, _advice),
        figures=figures,
        tables=[table],
        values=values_of("extended/power", _enough(results), _PLAN, shares),
    )


def _with_range(row: Row) -> str:
    count, low, high = (row[f"n_subjects{end}"] for end in ("", "_low", "_high"))
    if pd.isna(low):
        return prose.number(count)
    ends = f"{low:g} or more" if pd.isna(high) else f"{low:g} to {high:g}"
    return f"{prose.number(count)} ({ends})"


def _enough(results: Results) -> pd.DataFrame:
    """The power of each study that is just large enough, under the model that makes it lowest."""
    needed = results.table("subjects_needed").dropna(subset="n_subjects")
    power = results.table("power").merge(needed)
    return power.sort_values(["n_subjects", "n_trials", "power"]).drop_duplicates(_PLAN)


def _advice(results: Results) -> str:
    power = results.table("power")
    subjects, trials = power["n_subjects"].max(), power["n_trials"].max()
    goal = f"to tell {listed(power['true_model'].unique())} apart by AIC"
    found = [f"The simulations show no study of up to {subjects} subjects to be enough {goal}."]
    if enough := records(_enough(results.about(criterion="aic"))):
        least = enough[0]
        found = [
            f"About {prose.counted(least['n_subjects'], 'subject')} of {least['n_trials']:,} "
            f"trials should be enough {goal}; the simulations put that study’s power between "
            f"{percent(least['power_low'])} and {percent(least['power_high'])}."
        ]
    for row in records(results.table("power", n_subjects=subjects, n_trials=trials)):
        if row["misled"] >= _OFTEN_MISLED:
            found.append(
                f"If {row['true_model']} is true, {CRITERIA[row['criterion']]} often favours "
                f"{row['rival']} even in the largest study."
            )
    task, design = results.scope["task"], results.design
    shown = {tuple(cell.set_sizes) for cell in design.cells if cell.task == task}
    if len(shown) > 1:
        found.append("Set sizes differ between data sets, and this rests on the commonest ones.")
    return prose.sentences(*found)
