"""The methods of a study: what it holds, and how it was fitted. The equations are in latex/."""

import math
from pathlib import Path
from pkgutil import resolve_name

from searchfit.analyses import design_methods, formulas, method_tables, own_rules, registry
from searchfit.analyses.results import Results
from searchfit.design import Design
from searchfit.documents import prose
from searchfit.documents.keys import key
from searchfit.documents.parts import Section, Value, ref
from searchfit.documents.prose import NO_BREAK, counted, listed, number, setting
from searchfit.figures import names
from searchfit.observer.model import Model
from searchfit.observer.parameters import Parameter, split_fixed, with_bounds
from searchfit.observer.parts import DEFAULT_PARTS, OPTIONAL_PARTS
from searchfit.observer.rules import RULES
from searchfit.stats.keys import CASE
from searchfit.stats.limits import BINS, MIXED, RESAMPLES, SMALLEST_VARIED_SET

_LATEX = Path(__file__).with_name("latex")


def methods(results: Results) -> Section:
    design = results.design
    analyses = registry.analyses_of(design)
    own = [resolve_name(each.methods)(results) for each in analyses if each.methods]
    if not design.has_items:
        parts = [_trials(results), *own, formulas.methods(results)]
        return Section("methods", "Methods", subsections=parts, values=_design_values(results))
    return Section(
        "methods",
        "Methods",
        subsections=[
            _trials(results),
            *(_observer(results) if design.models and not design.fits_times else ()),
            formulas.methods(results),
            Section(
                "statistics",
                "Curves and statistical tests",
                tables=[method_tables.summaries(results), method_tables.regressions(results)],
                written=_LATEX / "statistics.tex",
            ),
            *own,
        ],
        values=_design_values(results) | (_fitting_values(results) if design.models else {}),
        flags=_flags(results) | own_rules.flags(results),
    )


def _observer(results: Results) -> list[Section]:
    parameters = method_tables.parameters(results)
    return [
        Section(
            "observer",
            "The observer",
            own_rules.rules(results),
            tables=[parameters],
            written=_LATEX / "observer.tex",
        ),
        Section("likelihood", "The likelihood", written=_LATEX / "likelihood.tex"),
        Section("fitting", "Fitting", written=_LATEX / "fitting.tex"),
        Section("draws", "Likelihoods from fixed draws", own_rules.estimated(results)),
    ]


def size(design: Design) -> str:
    return f"{counted(design.n_trials, 'trial')} of {_subjects(design)}"


def _n_subjects(design: Design, **labels: str) -> int:
    """A label that recurs in another experiment is another subject."""
    return len({(cell.experiment, cell.subject) for cell in design.select(**labels)})


def _subjects(design: Design, **labels: str) -> str:
    noun = "simulated observer" if design.simulated else "subject"
    return counted(_n_subjects(design, **labels), noun)


def _trials(results: Results) -> Section:
    design = results.design
    experiments = names.experiments(design.levels("experiment"))
    counts = f"{ref('table/design')} counts the trials."
    if design.n_unanswered:
        counts += f" We left out {counted(design.n_unanswered, 'trial')} without a response."
    described = [(title, _experiment(results, label)) for label, title in experiments.items()]
    title, last = described.pop()
    described.append((title, f"{last} {counts}"))
    return Section(
        "trials",
        "Task and trials",
        paragraphs=[
            prose.sentences(*design_methods.task(design)),
            *described,
            _population(results) if design.has_true_parameters else "",
        ],
        tables=[method_tables.design(results)],
    )


def _experiment(results: Results, label: str) -> str:
    """Who did what in one experiment."""
    design = results.design
    cells = design.select(experiment=label)
    sizes = design.set_sizes(experiment=label)
    counts = [count for cell in cells for count in cell.counts]
    tasks = sorted(design.levels("task", experiment=label), reverse=True)
    conditions = design.levels("condition", experiment=label)
    per = ["subject", "task"] if len(tasks) > 1 else ["subject"]
    manipulation = ""
    if len(conditions) > 1:
        per.append("condition")
        done = len({cell.dataset for cell in cells}) / _n_subjects(design, experiment=label)
        manipulation = f"The conditions were {listed(map(results.condition, conditions))}"
        manipulation += {
            1.0: ", and each subject took part in one of them.",
            float(len(conditions)): ", and each subject took part in every one.",
        }.get(done, ", and not every subject took part in all.")
    return prose.sentences(
        f"The data are {counted(sum(counts), 'trial')} of {listed(tasks)} from "
        f"{_subjects(design, experiment=label)}.",
        manipulation,
        f"Displays held {prose.alternatives(sizes)} {'item' if sizes == [1] else 'items'}, and the "
        f"number of trials per {listed([*per, 'set size'])} was {prose.span(counts)}.",
    )


def _symbol(name: str, parameters: list[Parameter]) -> str:
    """Of a parameter, or of a family: what its members' symbols start with."""
    for each in parameters:
        if name == each.name:
            return each.symbol
        if name == each.family:
            return each.symbol.rstrip(prose.SUBSCRIPTS).partition("(")[0]
    return ""


def _population(results: Results) -> str:
    """The distributions from which the simulated observers were drawn."""
    simulation = results.design.settings["simulation"]
    model = Model.parse(simulation["model"])
    parameters = list(model.parameters(simulation["set_sizes"], simulation["tasks"]))
    medians = []
    for name, law in simulation["population"].items():
        if symbol := _symbol(name, parameters):
            power = law["set_size_exponent"]
            scaling = f" times set size to the power {setting(power)}" if power else ""
            median, spread = setting(law["median"]), setting(law["spread"])
            medians.append(f"{median}{scaling} for {symbol} ({spread})")
    effects = [
        f"In the {results.condition(condition)} condition, {symbol} was multiplied by "
        f"{setting(factor)}."
        for condition, factors in simulation["condition_effects"].items()
        for name, factor in factors.items()
        if condition in simulation["conditions"] and (symbol := _symbol(name, parameters))
    ]
    known = model.name in results.design.models
    return prose.sentences(
        "No person took part. The responses came from "
        f"{results.model(model.name) if known else model.name}, with random seed "
        f"{simulation['seed']}. Each observer’s parameters were drawn from normal distributions of "
        "their logarithms (of the log odds, for a probability). The medians, with the standard "
        f"deviations on that scale, were {listed(medians)}.",
        *effects,
        _simulated_effects(simulation),
        "Reaction times were drawn without regard to the display." if results.design.has_rt else "",
    )


def _simulated_effects(simulation: dict) -> str:
    effects = [
        f"{setting(law['mean'])} for {name} ({setting(law['spread'])})"
        for name, law in simulation.get("effects", {}).items()
    ]
    return (
        f"Their effects had the means and standard deviations {listed(effects)}." if effects else ""
    )


def _design_values(results: Results) -> dict[str, Value]:
    design = results.design
    period = setting(design.period_deg)
    per_set_size = prose.span(count for cell in design.cells for count in cell.counts)
    values = {
        "size": Value(size(design), "The trials and subjects, in words"),
        "n-trials": Value(number(design.n_trials), "Trials with a response"),
        "n-unanswered": Value(number(design.n_unanswered), "Trials without a response"),
        "n-subjects": Value(number(_n_subjects(design)), "Subjects"),
        "set-sizes": Value(prose.alternatives(design.set_sizes()), "The set sizes"),
        "per-set-size": Value(per_set_size, "Trials per subject, task, condition and set size"),
        "feature": Value(design.feature, "What the items differ in"),
        "period": Value(period, "The feature’s period, in degrees"),
        "circle": Value(design_methods.space(design), "How the feature is put on a circle or line"),
        "origin": Value(design_methods.origin(design), "From where values are measured"),
        "n-bins": Value(str(BINS), "Bins of each curve"),
        "resamples": Value(number(RESAMPLES), "Bootstrap resamples"),
        "smallest-varied-set": Value(str(SMALLEST_VARIED_SET), "Fewest items with a variance"),
        "significance": Value(setting(prose.SIGNIFICANCE), "The level of significance"),
    }
    for label in filter(None, design.levels("experiment")):
        subjects = _subjects(design, experiment=label)
        values[key("subjects", label)] = Value(subjects, f"The subjects of experiment {label}")
    if design.has_true_parameters:
        values["population"] = Value(_population(results), "How the observers were simulated")
    return values


def _fitting_values(results: Results) -> dict[str, Value]:
    fitting = results.design.settings["fitting"]
    sampling, floor = fitting["sampling"], fitting["probability_floor"]
    parameters = list(results.parameters.values())
    free, fixed = split_fixed(parameters, fitting["fixed"])
    held = [f"{_symbol(name, parameters)} at {setting(value)}" for name, value in fixed.items()]
    is_fraction = math.isclose(1 / floor, round(1 / floor))
    most = sampling["max_evaluations"]
    stop = f"A search stopped after at most {counted(most, 'evaluation')}." if most else ""
    return {
        "models": Value(results.models(results.design.models), "The models"),
        "baseline": Value(results.model(results.baseline), "The first model"),
        "n-fits": Value(counted(len(results.table("fits")), "fit"), "The number of fits"),
        "ranges": Value(_ranges(list(free), fitting), "The bounds of the parameters"),
        "fixed": Value(f"We fixed {listed(held)}." if held else "", "The fixed parameters"),
        "floor": Value(
            f"1/{number(1 / floor)}" if is_fraction else setting(floor), "The least probability"
        ),
        "seed": Value(str(fitting["seed"]), "The seed of sampled fits"),
        "draws": Value(number(sampling["draws"]), "Draws per trial in sampled fits"),
        "starts": Value(counted(sampling["starts"], "starting point"), "Starts of sampled fits"),
        "stop": Value(stop, "When a sampled fit stops"),
    }


def _ranges(free: list[Parameter], fitting: dict) -> str:
    chosen = fitting["bounds"]
    if fitting["procedure"] == "sampled":
        # Imported here because it loads PyBADS, which exact fits give no reason to wait for.
        from searchfit.fitting.sampled import STATED_BOUNDS

        chosen = {**STATED_BOUNDS, **chosen}
    bounded = with_bounds(free, chosen)
    ranges = {}
    for each in bounded:
        kin = {(other.low, other.high) for other in bounded if other.family == each.family}
        symbol = _symbol(each.family, free) if each.family and len(kin) == 1 else each.symbol
        ranges[symbol] = f"{symbol} within [{setting(each.low)},{NO_BREAK}{setting(each.high)}]"
    return f"We kept {listed(ranges.values())}." if ranges else ""


def _flags(results: Results) -> dict[str, bool]:
    design = results.design
    parts = {part.name for model in design.models for part in Model.parse(model).parts}
    every_part = [*RULES, *OPTIONAL_PARTS, *(part.name for part in DEFAULT_PARTS)]
    counted_in = "fits" if design.models else "curves"
    factors = results.table("factor_importance").groupby(CASE)["factor"].nunique()
    return {
        "known-parameters": design.has_true_parameters,
        "sampled": design.settings["fitting"]["procedure"] == "sampled",
        **{f"part/{name}": name in parts for name in every_part},
        **{task: task in design.fit_tasks() for task in names.TASKS},
        **design_methods.flags(design),
        "statistics": not results.table("curves", binned_by="min_td").empty,
        "models": bool(design.models),
        "rivals": len(design.models) > 1,
        "times": design.has_rt,
        "clustered": design.has_clustered_distractors,
        "options": design.has_options,
        "group": _n_subjects(design) > len(design.levels("experiment")),
        "lone-subject": results.table(counted_in).groupby(CASE)["subject"].nunique().min() == 1,
        "varied": not results.table("curves", binned_by="td_mean").empty,
        "regressions": (factors > 1).any(),
        "pair-regressions": (factors == 1).any(),
        "anovas": not results.table("anovas").empty,
        "groups": not results.table("anovas", factors=MIXED).empty,
        "rank-tests": not results.table("error_ranks").empty,
        "t-tests": not results.table("t_tests").empty,
    }
