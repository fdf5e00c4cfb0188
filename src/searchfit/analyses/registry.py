"""The analyses that studies get. The workflow, the figures and the documents all read this list."""

from importlib import import_module

from searchfit import clients
from searchfit.analyses.analysis import Analysis, Step, needs_items
from searchfit.design import Design
from searchfit.figures import plan
from searchfit.figures.kinds import subjects
from searchfit.figures.plan import Entry, LeftOut, Planned

MODULES = [
    "searchfit.analyses.formulas",
    "searchfit.analyses.effects",
    "searchfit.analyses.classic.analysis",
    "searchfit.analyses.categorization",
    "searchfit.analyses.distractors",
    "searchfit.analyses.models",
    "searchfit.analyses.time_models",
    "searchfit.analyses.item_times",
    "searchfit.analyses.parameters",
    "searchfit.analyses.recovery",
]
"""In the order in which they are read. Each has an `ANALYSIS`."""


def _general() -> list[Analysis]:
    return [import_module(module).ANALYSIS for module in MODULES]


def _known(paper: str | None = None) -> list[Analysis]:
    """The general analyses, and those of this paper or else of all papers."""
    own = [each for module in clients.load("analyses", paper) for each in module.ANALYSES]
    return _general() + own


def modules() -> list[str]:
    """Those that declare an analysis or write its section, for the fingerprints of documents."""
    functions = [name for each in _known() for name in (each.section, each.methods) if name]
    writers = [name.partition(":")[0] for name in functions]
    papers = clients.code("analyses") + clients.code("figures.numbered")
    return list(dict.fromkeys([__name__, *MODULES, *papers, *writers]))


def steps() -> list[Step]:
    """The workflow has a rule for each."""
    return [step for analysis in _known() for step in analysis.steps]


def analyses_of(design: Design) -> list[Analysis]:
    return [each for each in _unreplaced(_known(design.paper), design) if not each.why_not(design)]


def _unreplaced(analyses: list[Analysis], design: Design) -> list[Analysis]:
    replaced = {title for each in analyses if not each.why_not(design) for title in each.replaces}
    return [each for each in analyses if each.title not in replaced]


def table_names(design: Design) -> list[str]:
    """The tables that the study's analyses write, or read in their sections."""
    return list(dict.fromkeys(name for each in analyses_of(design) for name in each.tables))


def _planned(design: Design) -> list[Planned]:
    """A paper's numbered figures replace those of each analysis of which they show some kind."""
    papers = clients.load("figures.numbered", design.paper)
    planned: list[Planned] = [each for paper in papers for each in paper.figures(design)]
    replaced = {entry.kind for entry in plan.drawn(planned)} - {""}
    for analysis in analyses_of(design):
        own = list(analysis.figures(design))
        if not replaced & {entry.kind for entry in plan.drawn(own)}:
            planned += own
    return planned


def figures(design: Design) -> list[Entry]:
    """The figures of the whole group, in reading order."""
    return plan.drawn(_planned(design))


def every_figure(design: Design) -> list[Entry]:
    return [*figures(design), *subjects.figures(design)]


def slow_tables() -> set[str]:
    """Those of the steps that go back to the trials with every fit, and so finish last."""
    return {name for step in steps() if {"trials", "fits"} <= {*step.reads} for name in step.writes}


def left_out(design: Design) -> list[LeftOut]:
    """The general analyses, figures and panels that the design does not allow."""
    general = _unreplaced(_general(), design)
    reasons = (LeftOut(each.title, each.why_not(design)) for each in general if each.expected)
    # Nobody misses in a study of set sizes what could be done with items.
    missed = [each for each in reasons if each.reason not in ("", needs_items(design))]
    return missed + plan.left_out(_planned(design))
