"""The replication article and its report: the general draft, under the paper's own numbers."""

from collections.abc import Iterable
from dataclasses import replace

from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import (
    Document,
    Section,
    Table,
    Value,
    fixed,
    tabulated,
    walk,
)
from searchfit.files import ROOT
from searchfit.papers.mihali_ma import account, hierarchical, measures
from searchfit.papers.mihali_ma.audit import section as audit
from searchfit.papers.mihali_ma.client import PAPER
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.keys import CASE

LATEX = ROOT / "manuscript" / PAPER.name
# The sections of the results, and the tables, for which it has a place. Tables are in order.
SECTIONS = ["performance", "distractors", "models", "parameters", "recovery", "left-out"]
BODY_TABLES = ["parameters", "summaries", "misfit", "sharing", "recovery", "claims", "ties"]
APPENDIX_TABLES = [
    "correlations",
    "regressions",
    "interactions",
    "main-effects",
    "comparisons",
    "precision",
    "estimates",
    "anovas",
    "printed-anovas",
    "printed-comparisons",
    "printed-statements",
    "audit-findings",
]


def document(results: Results, draft: Document) -> Document:
    methods, findings, *added = draft.sections
    extended = [
        hierarchical.with_questions(each, results) if each.name == "posterior" else each
        for each in added
    ]
    known = [each for each in findings.subsections if each.name in SECTIONS]
    others = [each for each in findings.subsections if each.name not in SECTIONS]
    later = [Section("further", "Further analyses", subsections=others), *extended]
    subtitle = "The analyses of Mihali and Ma (2020) on simulated data"
    values, flags = {}, _outcomes(results)
    if not draft.simulated:
        subtitle = "A computational replication of Mihali and Ma (2020)"
        later.insert(1, audit.section(results))
        failures = account.failures(results)
        values = account.cited(results) | {"failures": "; ".join(failures)}
        flags["account"] = not failures
    sections = [methods, replace(findings, subsections=known), *later]
    placed = {figure.name for each in walk(sections) for figure in each.figures}
    theory = Section(
        "theory",
        "The displays and the observer, apart from any data",
        figures=[results.figure(entry) for entry in results.entries if entry.name not in placed],
        tables=[_correlations(results)],
    )
    whole = replace(
        draft,
        subtitle=subtitle,
        sections=sections,
        appendix=[*draft.appendix, theory],
        values={**draft.values, **{f"account/{key}": Value(text) for key, text in values.items()}},
        flags={**draft.flags, **flags},
        manuscript=LATEX / "article.tex",
    )
    numbers = _numbers(whole, later)
    return replace(
        whole, sections=_numbered(sections, numbers), appendix=_numbered(whole.appendix, numbers)
    )


def _outcomes(results: Results) -> dict[str, bool]:
    """What chooses the wording of the discussion of simulated data."""
    gains = results.table(
        "factor_importance", difference="knock_in", criterion="aic", design="interactions"
    )
    leaders = gains.sort_values("sum").drop_duplicates(CASE, keep="last")["factor"]
    joint = results.table("joint_comparison", model=MODELS[0], criterion="aic")["sum"]
    simulation = results.design.settings["simulation"] or {}
    return {
        "account": False,
        "nearest-leads": (leaders == "min_td").mean() > 0.5,
        "noise-helps": (measures.favoured(results, "aic") == MODELS[1]).mean() > 0.5,
        "joint-suffices": (joint > 0).mean() > 0.5,
        "noisy-observers": "+noise" in simulation.get("model", ""),
    }


def _correlations(results: Results) -> Table:
    table = results.table("statistic_correlations")
    wide = table.pivot_table("rho", ["distribution", "first", "second"], "set_size", sort=False)
    return tabulated(
        "correlations",
        "Correlations between the distractor statistics",
        f"Spearman’s coefficient over {prose.number(table['n_displays'].max())} simulated displays "
        "that contain the target, at each set size.",
        wide.reset_index(),
        stubs={"Statistics": lambda row: audit.in_words(f"{row['first']} and {row['second']}")},
        values={prose.equals("𝑁", size): fixed(size, 3) for size in wide.columns},
        heading=lambda row: audit.in_words(f"{row['distribution']} items"),
    )


def _numbers(whole: Document, later: list[Section]) -> dict[str, str]:
    """By key. Figures keep the numbers of the original, and further ones follow them."""
    original = sorted(key for key in whole.floats if key.startswith("figure/fig_"))
    in_later = [item.key for each in walk(later) for item in each.floats]
    body = [key for key in original if "_A" not in key] + ["figure/recovery"]
    body += [f"table/{name}" for name in BODY_TABLES]
    appendix = [key for key in original if "_A" in key] + ["figure/search_surface"]
    appendix += [f"table/{name}" for name in APPENDIX_TABLES]
    body += [key for key in in_later if key not in appendix and key not in whole.printed_last]
    appendix += [key for key in whole.floats if key not in body]
    numbers: dict[str, str] = {}
    for prefix, keys in [("", body), ("A", appendix)]:
        for kind in ("figure/", "table/"):
            own = dict.fromkeys(key for key in keys if key.startswith(kind) and key in whole.floats)
            numbers |= {key: f"{prefix}{place}" for place, key in enumerate(own, start=1)}
    return numbers


def _numbered(sections: Iterable[Section], numbers: dict[str, str]) -> list[Section]:
    return [
        replace(
            section,
            figures=[replace(each, number=numbers[each.key]) for each in section.figures],
            tables=[replace(each, number=numbers.get(each.key, "")) for each in section.tables],
            subsections=_numbered(section.subsections, numbers),
        )
        for section in sections
    ]
