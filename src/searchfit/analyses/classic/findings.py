"""What set size does to response times and errors, in words."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial

from searchfit.analyses import places
from searchfit.analyses.classic import tables
from searchfit.analyses.classic.tables import with_interval
from searchfit.analyses.results import Results
from searchfit.analyses.trends import f_test, t_test
from searchfit.documents import prose
from searchfit.documents.keys import values_of
from searchfit.documents.parts import Section, Value, ref
from searchfit.documents.prose import NO_BREAK, SIGNIFICANCE, Row, capitalised, listed, number
from searchfit.stats.keys import CASE
from searchfit.stats.limits import ONE_WAY, PRESENCE

_PER_ITEM = f"{NO_BREAK}ms per item"
_MOST_IN_A_HEADLINE = 4
_MOST_PAIRS_NAMED = 3
_DECIMALS = {"slope_ms": 1, "difference": 1, "ratio": 2, "time_error_correlation": 2}
_NO_DIFFERENCE = "did not differ significantly between the conditions"


def section(results: Results) -> Section:
    values = _test_values(results)
    parts = [_slopes(results), _trade(results)]
    if not results.design.has_items:
        values |= results.values("time_anovas", [*CASE, "measure", "factors", "effect"])
        parts = [parts[0], _errors(results), parts[1], _distributions(results)]
    return Section("search-times", "Search times", subsections=parts, values=values)


def _test_values(results: Results) -> dict[str, Value]:
    """With the digits that the text gives them."""
    tests, by = results.table("slope_tests"), [*CASE, "target", "test", "second"]
    tests = tests.drop(columns="simulated", errors="ignore")
    values: dict[str, Value] = {}
    for test, rows in tests.groupby("test", sort=False):
        formats = {"t": partial(number, decimals=2)}
        if decimals := _DECIMALS.get(str(test)):
            formats |= dict.fromkeys(
                ["estimate", "low", "high"], partial(number, decimals=decimals)
            )
        if test == "difference":
            # The text says which condition is steeper, and by how much.
            rows = rows.assign(size=rows["estimate"].abs())
            formats["size"] = formats["estimate"]
        values |= values_of("slope_tests", rows, by, formats)
    return values


def _cases(results: Results) -> Iterator[tuple[str, Results]]:
    """Each condition of each task and experiment, with as much of its name as tells it apart."""
    cases = results.table("time_cells")[CASE].drop_duplicates()
    varying = [key for key in CASE if cases[key].nunique() > 1]
    for row in prose.records(cases):
        yield places.name({key: row[key] for key in varying}), results.about(**row)


def _in_each(results: Results, write: Callable[[Results], str]) -> list[str]:
    texts = [(place, write(case)) for place, case in _cases(results)]
    return [capitalised(f"in {place}, {text}" if place else text) for place, text in texts if text]


def _test(case: Results, name: str, target: str = "") -> Row:
    return next(iter(case.rows("slope_tests", test=name, target=target)), {})


def _by_target(case: Results, name: str) -> dict[str, Row]:
    return {each: test for each in PRESENCE.values() if (test := _test(case, name, each))}


def _is_tested(test: Row) -> bool:
    return not math.isnan(test.get("p", math.nan))


def _sign(test: Row) -> int:
    """Of a significant estimate, and otherwise 0."""
    return int(math.copysign(1, test["estimate"])) if test.get("p", 1) < SIGNIFICANCE else 0


def _where(results: Results, tests: Collection[Row]) -> str:
    """Among the conditions and kinds of display that have a slope."""
    slopes = results.table("slope_tests", test="slope_ms")
    return places.Places(slopes[[*CASE, "target"]]).where(tests)


def _slopes(results: Results) -> Section:
    figures, table = results.figures("search_functions", "search_slopes"), tables.slopes(results)
    if results.table("slope_tests", test="slope_ms").empty:
        why = "No subject has usable times at two set sizes, so there are no slopes."
        return Section("slopes", "Search slopes", [why], figures=figures)
    opening = (
        f"{listed(map(ref, results.figures('search_functions')))} plot"
        f"{'s' if len(results.figures('search_functions')) == 1 else ''} mean correct time against "
        f"set size, and {ref(table)} gives the slopes."
    )
    if each := results.figures("search_slopes"):
        opening += f" Each subject’s are in {listed(map(ref, each))}."
    return Section(
        "slopes",
        "Search slopes",
        [
            opening,
            *_in_each(results, _slope),
            prose.sentences(*_conditions(results)),
            _shape(results),
        ],
        headline="" if results.design.has_items else _headline(results),
        figures=figures,
        tables=[table],
    )


def _headline(results: Results) -> str:
    cases = [(place, _by_target(case, "slope_ms")) for place, case in _cases(results)]
    cases = [(place, slopes) for place, slopes in cases if slopes]
    if len(cases) > _MOST_IN_A_HEADLINE:
        every = [test["estimate"] for _, slopes in cases for test in slopes.values()]
        return f"Search slopes ranged from {prose.span(every, 1)}{_PER_ITEM}."
    kinds = {tuple(slopes) for _, slopes in cases}
    phrases = []
    for place, slopes in cases:
        numbers = [number(test["estimate"], 1) for test in slopes.values()]
        if len(kinds) > 1:
            numbers = [f"{text} ({target})" for text, target in zip(numbers, slopes, strict=True)]
        phrases.append(listed(numbers) + _PER_ITEM + (f" in {place}" if place else ""))
    if kinds == {("present", "absent")}:
        return f"With the target present and absent, search slopes were {prose.series(phrases)}."
    return f"The search slope was {prose.series(phrases)}."


def _slope(case: Results) -> str:
    slopes = _by_target(case, "slope_ms")
    if not slopes:
        return "no subject has usable times at two set sizes."
    has_absent = not case.table("slopes", target_present=0).empty
    clauses = [
        with_interval(test)
        + ("" if place else _PER_ITEM)
        + (f" with the target {target}" if has_absent else "")
        + (f" ({t_test(test)})" if _is_tested(test) else "")
        for place, (target, test) in enumerate(slopes.items())
    ]
    return prose.sentences(f"the slope was {listed(clauses)}.", _ratio(case))


def _ratio(case: Results) -> str:
    ratio, gap = _test(case, "ratio"), _test(case, "absent_minus_present")
    if not ratio:
        return ""
    if math.isnan(ratio["estimate"]):
        return "We give no ratio, since the two slopes were not both clearly positive."
    text = f"The ratio of absent to present slopes was {with_interval(ratio, 2)}"
    if not _is_tested(ratio):
        return f"{text}."
    verdict = "not significantly different from"
    if ratio["p"] < SIGNIFICANCE:
        verdict = "above" if ratio["estimate"] > 2 else "below"
    same = " The two slopes did not differ significantly." if not _sign(gap) else ""
    return f"{text}, which is {verdict} 2 ({t_test(ratio)}).{same}"


def _conditions(results: Results) -> Iterator[str]:
    """Whether the slopes differ between the conditions of each experiment and task."""
    for heading, part in results.passages("slopes"):
        has_absent = not part.table("slopes", target_present=0).empty
        for target in PRESENCE.values():
            pairs = list(
                filter(_is_tested, part.rows("slope_tests", test="difference", target=target))
            )
            if not pairs:
                continue
            which = f"target-{target} slope" if has_absent else "slope"
            opening = f"{heading}: the {which}" if heading else f"The {which}"
            differing = list(filter(_sign, pairs))
            if len(pairs) == 1:
                verdict = f"was {_steeper(pairs[0])}" if differing else _NO_DIFFERENCE
                yield f"{opening} {verdict} ({t_test(pairs[0])})."
            elif len(differing) == len(pairs):
                worst = prose.p_equals(max(pair["p"] for pair in pairs))
                yield f"{opening} differed between every two conditions (largest {worst})."
            elif 0 < len(differing) <= _MOST_PAIRS_NAMED:
                named = (f"{_steeper(pair)} ({t_test(pair)})" for pair in differing)
                yield f"{opening} was {listed(named)}; no other pair differed significantly."
            else:
                share = prose.share(len(differing), len(pairs))
                yield f"{opening} differed significantly in {share} pairs of conditions."


def _steeper(pair: Row) -> str:
    labels = [places.condition(pair[key]) for key in ("condition", "second")]
    higher, lower = labels if pair["estimate"] > 0 else labels[::-1]
    return f"{number(abs(pair['estimate']), 1)}{_PER_ITEM} steeper in {higher} than in {lower}"


def _shape(results: Results) -> str:
    counts = results.rows("slope_tests", test="n_linear")
    if not counts:
        return ""
    linear, total = (sum(each[name] for each in counts) for name in ("estimate", "n_subjects"))
    text = (
        f"A line in set size fitted better than one in its logarithm for "
        f"{prose.share(linear, total)} functions of single subjects."
    )
    majorities: dict[str, list[Row]] = {}
    for test in filter(lambda test: test["p"] < SIGNIFICANCE, counts):
        form = "linear" if 2 * test["estimate"] > test["n_subjects"] else "logarithmic"
        majorities.setdefault(form, []).append(test)
    verdicts = [
        f"A significant majority favoured the {form} form{_where(results, tests)}."
        for form, tests in sorted(majorities.items())
    ]
    if not verdicts and any(each["n_subjects"] > 1 for each in counts):
        verdicts = ["Neither form won a significant majority of subjects."]
    return prose.sentences(text, *verdicts)


def _errors(results: Results) -> Section:
    means, anovas = tables.by_set_size(results), tables.anovas(results)
    figures = results.figures("search_sensitivity")
    guide = f"{ref(means)} gives the means"
    guide += f", and {ref(anovas)} the analyses of variance." if anovas.lines else "."
    if not anovas.lines and len(results.design.set_sizes()) > 1:
        guide += " An analysis of variance would need two subjects who saw every set size."
    if figures:
        guide += f" Sensitivity and the criterion are drawn in {listed(map(ref, figures))}."
    return Section(
        "errors",
        "Errors and sensitivity" if figures else "Errors",
        [guide, *_in_each(results, _error_rates)],
        figures=figures,
        tables=[means, anovas],
    )


def _error_rates(case: Results) -> str:
    if case.table("sensitivity").empty:
        return _course(case, "time_cells", "error_rate", "the error rate")
    clauses = [
        _course(case, "sensitivity", measure, words)
        for measure, words in {
            "miss_rate": "the miss rate",
            "false_alarm_rate": "The false-alarm rate",
            "d_prime": "Sensitivity 𝑑′",
            "criterion": "The criterion",
        }.items()
    ]
    return prose.sentences(*clauses)


def _course(case: Results, table: str, measure: str, words: str) -> str:
    """A measure from the smallest set size to the largest."""
    means = case.table(table).groupby("set_size")[measure].mean().dropna()
    if means.empty:
        return ""
    is_rate = measure.endswith("_rate")
    first, last = (
        f"{number(100 * value, 1)}%" if is_rate else number(value, 2)
        for value in means.iloc[[0, -1]]
    )
    if len(means) == 1:
        return f"{words} was {first}."
    if measure in ("miss_rate", "error_rate"):
        first += f" at {prose.equals('𝑁', means.index[0])}"
        last += f" at {prose.equals('𝑁', means.index[-1])}"
    tests = case.rows("time_anovas", measure=measure, factors=ONE_WAY)
    if not tests:
        return f"{words} went from {first} to {last}."
    if tests[0]["p"] >= SIGNIFICANCE:
        return f"{words} did not change significantly ({first} and {last}; {f_test(tests[0])})."
    verb = {"rises": "rose", "falls": "fell"}.get(tests[0]["direction"], "varied with set size,")
    return f"{words} {verb} from {first} to {last} ({f_test(tests[0])})."


def _trade(results: Results) -> Section:
    if results.table("slope_tests", test="slope_ms").empty:
        return Section("trade", "")
    table = tables.trade(results)
    opposed, along = [], []
    for time in results.rows("slope_tests", test="slope_ms"):
        case = results.about(**{key: time[key] for key in CASE})
        agreement = _sign(time) * _sign(_test(case, "error_slope", time["target"]))
        if agreement < 0:
            opposed.append(time)
        elif agreement > 0 and _sign(time) > 0:
            along.append(time)
    text = [f"{ref(table)} sets the slopes of errors beside those of time."]
    if opposed:
        text.append(
            f"Times and errors changed in opposite directions{_where(results, opposed)}, so a "
            "trade of accuracy for speed may contribute to those slopes."
        )
    elif any(map(_is_tested, results.rows("slope_tests", test="error_slope"))):
        text.append("Nowhere did times and errors change significantly in opposite directions.")
    if along:
        text.append(
            f"Both rose with set size{_where(results, along)}, so there the slope of time, if "
            "anything, understates the cost of an item."
        )
    lines, values = results.table("slopes"), {}
    shifts = (lines["efficiency_slope_ms"] - lines["slope_ms"]).dropna()
    if len(shifts):
        largest = (
            shifts.groupby([lines[key] for key in [*CASE, "target_present"]]).mean().abs().max()
        )
        shift = number(largest, 1)
        values["trade/largest-shift"] = Value(shift, "most that accuracy moves a slope, in ms")
        text.append(f"Dividing by accuracy moved a slope by at most {shift}{_PER_ITEM}.")
    return Section(
        "trade",
        "Speed and accuracy",
        [prose.sentences(*text), _across_subjects(results)],
        tables=[table],
        values=values,
    )


def _across_subjects(results: Results) -> str:
    found = [(place, _test(case, "time_error_correlation")) for place, case in _cases(results)]
    found = [(place, test) for place, test in found if test]
    if not found:
        return ""
    values = listed(
        prose.equals("𝑟", with_interval(test, 2)) + (f" in {place}" if place else "")
        for place, test in found
    )
    trading = [place for place, test in found if _sign(test) < 0]
    verdict = "Faster subjects did not make significantly more errors."
    if trading:
        where = f" in {listed(trading)}" if any(trading) else ""
        verdict = f"Faster subjects made more errors{where}, as they would in a trade."
    return f"Across subjects, mean time and error rate correlated at {values}. {verdict}"


def _distributions(results: Results) -> Section:
    figures, table = results.figures("search_distributions"), tables.quantiles(results)
    shown = [*map(ref, figures), *([ref(table)] if table.lines else [])]
    guide = f"For the distributions of correct times, see {listed(shown)}."
    if moves := _in_each(results, _spread):
        guide += (
            " A pure shift would move the 10% and the 90% quantile alike, from the smallest set "
            "size to the largest."
        )
    return Section(
        "distributions",
        "Distributions of times",
        [prose.sentences(guide, *moves)],
        figures=figures,
        tables=[table],
    )


def _spread(case: Results) -> str:
    """Whether set size shifts the whole distribution, or stretches it."""
    clauses = []
    for present, target in PRESENCE.items():
        cells = case.table("time_cells", target_present=present, cut_off=0)
        means = cells.groupby("set_size")[["q10_ms", "q90_ms"]].mean().dropna()
        if len(means) > 1:
            fast, slow = map(number, means.iloc[-1] - means.iloc[0])
            kind = "" if case.design.found_only else f" with the target {target}"
            clauses.append(f"by {fast} and {slow}{NO_BREAK}ms{kind}")
    if not clauses:
        return ""
    return f"they moved {prose.series(clauses)}."
