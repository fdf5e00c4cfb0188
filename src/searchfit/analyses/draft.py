"""A study's document: its methods, and the sections that its analyses give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name

import pandas as pd
import yaml

from searchfit import clients
from searchfit.analyses import parameters, places, registry
from searchfit.analyses.analysis import Analysis
from searchfit.analyses.classic.tables import subject_slopes
from searchfit.analyses.methods import methods, size
from searchfit.analyses.results import Results
from searchfit.design import slug
from searchfit.documents import prose
from searchfit.documents.parts import Document, Section, Value, walk
from searchfit.figures import plan
from searchfit.figures.kinds import subjects

_MOST_PLACES = 6


def document(
    results: Results, further: Sequence[Section] = (), further_methods: Sequence[Section] = ()
) -> Document:
    """The draft or, for a study with the design of a paper, what that paper makes of it."""
    whole = draft(results, further, further_methods)
    for paper in clients.load("article", results.design.paper):
        whole = paper.document(results, whole)
    return whole


def draft(
    results: Results, further: Sequence[Section] = (), further_methods: Sequence[Section] = ()
) -> Document:
    """Methods, results and then the `further` sections."""
    design = results.design
    facts = prose.sentences(*design.facts)
    written = sections(results)
    # A study's question is answered before anything else is said.
    answer = next(filter(None, (each.headline for each in walk(written))), "")
    findings = Section(
        "results",
        "Results",
        paragraphs=[
            answer if design.formulas and facts else "",
            ("No model was fitted", design.unfitted.replace("`", "")),
            ("Before reading the estimates", facts),
        ],
        subsections=written,
        values={"facts": Value(facts, "What a reader of the estimates should know")},
    )
    models = results.models(design.models)
    search = f"a search by {design.feature}" if design.has_items else "visual search"
    how = methods(results)
    how = replace(how, subsections=[*how.subsections, *further_methods])
    subtitle = "Draft of methods and results"
    return Document(
        title=design.title or design.name,
        subtitle=f"{subtitle}, from simulated data" if design.simulated else subtitle,
        simulated=design.simulated,
        lead=f"We analysed {size(design)} in {search}, and fitted {models}.",
        terms="Some estimates need care, for reasons that open the results." if facts else "",
        sections=[how, findings, *further],
        pages=subject_pages(results),
        flags={"extended": any(section.name == "extended" for section in further)},
        records={
            "Study": yaml.safe_dump(design.settings, allow_unicode=True, sort_keys=False),
            "Notes on reading the files": "\n".join(design.notes),
            "Files read, with their SHA-256": "\n".join(
                f"{checksum}  {file}" for file, checksum in design.sources.items()
            ),
        },
    )


def sections(results: Results) -> list[Section]:
    """One for each analysis that has any, in reading order, and last what was left out."""
    analyses = registry.analyses_of(results.design)
    written = [_section(analysis, results) for analysis in analyses]
    return [each for each in [*written, _left_out(results)] if not each.is_empty]


def _section(analysis: Analysis, results: Results) -> Section:
    """With those of the analysis's figures that it does not place itself."""
    section = Section(slug(analysis.title.lower().replace(" ", "-")), analysis.title)
    if analysis.section:
        section = resolve_name(analysis.section)(results)
    placed = {figure.name for each in walk([section]) for figure in each.figures}
    own = plan.drawn(analysis.figures(results.design))
    rest = [each for each in own if each in results.entries and each.name not in placed]
    return replace(section, figures=[*section.figures, *map(results.figure, rest)])


def subject_pages(results: Results) -> list[Section]:
    pages = []
    for entry in plan.drawn(subjects.figures(results.design)):
        own = results.about(experiment=entry.experiment, subject=str(entry.subject))
        title = places.heading(own.scope, f"subject {entry.subject}")
        tables = [
            parameters.subject_fits(own, model, entry.name) for model in results.design.models
        ]
        if "slopes" in results.tables:
            tables.append(subject_slopes(own, entry.name))
        pages.append(Section(entry.name, title, figures=[results.figure(entry)], tables=tables))
    return pages


def _left_out(results: Results) -> Section:
    """A paragraph for each reason, with all that it applies to."""
    found: dict[str, dict[str, list[str]]] = {}
    for each in registry.left_out(results.design):
        found.setdefault(each.reason, {}).setdefault("", []).append(f"“{each.title}”")
    table = results.tables.get("left_out", pd.DataFrame(columns=["reason", "analysis"]))
    # Nobody misses the test of a task, or between conditions, that the study does not have.
    idle = [] if results.design.select(task="localization") else ["chi-square"]
    idle += ["t-test"] if len(results.design.levels("condition")) == 1 else []
    is_idle = table["analysis"].map(lambda name: name.startswith(tuple(idle))).astype(bool)
    unsaid = table[~(table["reason"].isin(found) | is_idle)]
    for (reason, analysis), rows in unsaid.groupby(["reason", "analysis"], sort=False):
        names = [name for name in dict.fromkeys(_places(results, rows)) if name]
        where = f" ({'; '.join(names)})" if names else ""
        if len(names) > _MOST_PLACES:
            where = " (where tables/left_out.csv says)"
        words = f"the {analysis}".replace(" tau ", " τ ")
        found.setdefault(str(reason), {}).setdefault(where, []).append(words)
    paragraphs = []
    for reason, by_place in found.items():
        what = "; ".join(prose.listed(names) + where for where, names in by_place.items())
        paragraphs.append(f"{reason} We left out {what}.")
    return Section("left-out", "What the design did not allow", paragraphs)


def _places(results: Results, rows: pd.DataFrame) -> Iterator[str]:
    """Where an analysis was left out. A label goes unnamed if that happened for all its values."""
    design = results.design
    for (experiment, subject), own in rows.groupby(["experiment", "subject"], sort=False):
        cells = design.select(experiment=str(experiment)) or design.cells
        named = [
            key
            for key in ("task", "condition")
            if not set(own[key]) >= {getattr(cell, key) for cell in cells}
        ]
        if len(design.levels("experiment")) > 1:
            named.append("experiment")
        for row in prose.records(own):
            place = places.name({key: row[key] for key in named if row[key]})
            yield ", ".join(filter(None, [place, f"subject {subject}" if subject else ""]))
