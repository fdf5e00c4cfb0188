"""The figures of the classic study: times and errors by set size, slopes, d′ and distributions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from searchfit.design import Design
from searchfit.figures import names
from searchfit.figures.page import Block, Page, Tables, facets, panel_block, select
from searchfit.figures.plan import Entry, Planned, parts
from searchfit.figures.selection import Selection, lettered
from searchfit.stats.limits import QUANTILES
from searchfit.words import listed

TABLES = ("time_cells", "slopes")
FUNCTIONS = "Mean correct times with their least-squares lines, slopes in ms per item, and errors."
_MOST_CONDITIONS = 4


def figures(design: Design) -> Iterator[Planned]:
    """A study with items has figures of its own, and gets only the first of these."""
    for experiment in design.levels("experiment"):
        for task in design.levels("task", experiment=experiment):
            conditions = design.levels("condition", experiment=experiment, task=task)
            for part, some in parts(conditions, _MOST_CONDITIONS):
                shown = Selection(design, (experiment,), some, (task,), part)
                yield _functions(shown)
                if design.has_items:
                    continue
                if len(shown.set_sizes) > 1:
                    yield _slopes(shown)
                if not design.found_only:
                    yield _sensitivity(shown)
                yield _distributions(shown)


def _titles(shown: Selection) -> dict[str, str]:
    return names.conditions(shown.conditions)


def _means(shown: Selection) -> str:
    n = shown.subjects()
    return f"Points are means ± SEM over {n}." if n else "There is one subject."


def _functions_page(cells: Any, slopes: Any, titles: Mapping[str, str]) -> Page:
    from searchfit.figures import time_panels as panels

    rows = []
    for _, some in parts(list(titles), _MOST_CONDITIONS):
        named, width = {label: titles[label] for label in some}, 0.25 + len(some)
        times = facets(panels.times, cells, "condition", named, slopes=slopes)
        errors = facets(panels.errors, cells, "condition", named)
        blocks = [Block("Response times", times, width), Block("Errors", errors, width)]
        rows += [blocks] if len(titles) == 1 else [[block] for block in blocks]
    return Page(rows, panels.presence_keys(cells), panel_height=42, least_span=2.8)


def subject_page(tables: Tables, **labels: str) -> Page:
    cells, slopes = (select(tables[name], **labels) for name in TABLES)
    return _functions_page(cells, slopes, names.conditions(list(cells["condition"].unique())))


def _functions(shown: Selection) -> Entry:
    def page(tables: Tables) -> Page:
        cells, slopes = (shown.rows(tables[name]) for name in TABLES)
        return _functions_page(cells, slopes, _titles(shown))

    (task,) = shown.tasks
    has_misses = task == "detection" and not shown.design.found_only
    caption = [
        lettered(
            [
                "Mean time of correct answers. Lines are the means of the subjects’ least-squares "
                "lines, and numbers their slopes in ms per item.",
                "Misses (target present) and false alarms (absent)." if has_misses else "Errors.",
            ]
        ),
        _means(shown),
    ]
    title = "Response times and errors by set size"
    if len(shown.design.levels("task")) > 1:
        title += f" in {task}"
    return shown.entry("search_functions", title, caption, TABLES, page, words=[task])


def _slopes(shown: Selection) -> Entry:
    has_absent, has_shape = not shown.design.found_only, len(shown.set_sizes) > 2

    def page(tables: Tables) -> Page:
        from searchfit.figures import time_panels as panels
        from searchfit.figures.style import category_looks

        slopes, looks = shown.rows(tables["slopes"]), category_looks(_titles(shown))
        drawn = {"Slopes": panels.slope_strips}
        if has_absent:
            drawn["Absent against present"] = panels.slope_pairs
        if has_shape:
            drawn["Linear or logarithmic"] = panels.shapes
        blocks = [panel_block(title, drawn[title], slopes=slopes, looks=looks) for title in drawn]
        blocks[0] = replace(blocks[0], width=1.25)
        keys = [*looks.values(), *panels.presence_keys(slopes)]
        return Page([blocks], keys, panel_height=42, least_span=2.6)

    sentences = ["Each point is one subject’s slope, and each bar their mean."]
    if has_absent:
        sentences.append("Each subject’s two slopes. The lines mark ratios of 1 and 2.")
    if has_shape:
        sentences.append(
            "The share of the variance in a subject’s mean times that a line in set size and one "
            "in its logarithm leave unexplained. Above the diagonal, the former fits better."
        )
    return shown.entry("search_slopes", "Search slopes", [lettered(sentences)], ("slopes",), page)


def _sensitivity(shown: Selection) -> Entry:
    def page(tables: Tables) -> Page:
        from searchfit.figures import time_panels as panels
        from searchfit.figures.style import category_looks

        rates, looks = shown.rows(tables["sensitivity"]), category_looks(_titles(shown))
        by_size = partial(panels.signal_detection, rates=rates, looks=looks)
        slopes = shown.rows(tables["slopes"])
        blocks = [
            panel_block("Sensitivity", by_size, measure="d_prime"),
            panel_block("Criterion", by_size, measure="criterion"),
            panel_block("Speed and accuracy", panels.trade, slopes=slopes, looks=looks),
        ]
        return Page([blocks], list(looks.values()), panel_height=40)

    sentences = [
        "Sensitivity.",
        f"The criterion, which is positive where “absent” is favoured. {_means(shown)}",
        "Each subject’s error rate against their mean correct time.",
    ]
    title, tables = "Sensitivity, bias and speed", ("sensitivity", "slopes")
    return shown.entry("search_sensitivity", title, [lettered(sentences)], tables, page)


def _distributions(shown: Selection) -> Entry:
    sizes, sources = names.spread(shown.set_sizes), ("time_histograms", "time_cells")

    def page(tables: Tables) -> Page:
        from searchfit.figures import time_panels as panels
        from searchfit.figures.style import ordered_looks

        looks, rows = ordered_looks(sizes, key="line"), []
        for condition, title in _titles(shown).items():
            bins, cells = (shown.rows(tables[name], condition=condition) for name in sources)
            kinds = panels.presence_titles(cells)
            densities = facets(panels.densities, bins, "target_present", kinds, looks=looks)
            quantiles = facets(panels.quantiles, cells, "target_present", kinds)
            rows.append([Block(title, densities, 1.35), Block("", quantiles, lettered=False)])
        return Page(rows, list(looks.values()), panel_height=32)

    caption = [
        "Left: the density of correct times, averaged over subjects, up to the slowest 0.5%.",
        f"At most {names.MOST_CURVES} set sizes are drawn." if sizes != shown.set_sizes else "",
        f"Right: their quantiles at {listed(QUANTILES)}%, averaged over subjects. The heavy "
        "line is the median.",
        "Each condition has its own scale of time." if len(shown.conditions) > 1 else "",
    ]
    title = "Distributions of response times"
    return shown.entry("search_distributions", title, caption, sources, page)
