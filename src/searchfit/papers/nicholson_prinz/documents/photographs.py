"""The experiment on photographs: its table, and whether accuracy fell with difficulty."""

from collections.abc import Sequence

import pandas as pd

from searchfit.documents import prose
from searchfit.documents.parts import Figure, Line, Section, Table, Value, sectioned
from searchfit.documents.prose import Row, number
from searchfit.papers.nicholson_prinz.project import NO_PHOTOGRAPHS
from searchfit.papers.nicholson_prinz.results import Results, run_title


def section(results: Results, figures: Sequence[Figure]) -> Section:
    if not results.settings.photographs.images:
        return Section(name="photographs", title="Photographs", paragraphs=[NO_PHOTOGRAPHS])
    table = results.tables["difficulty_correlations"]
    falls = table["r"].lt(0) & table["p"].lt(prose.SIGNIFICANCE)
    if falls.all():
        finding = "fell as human search grew harder, for every network and way of labelling"
    elif falls.any():
        finding = "fell as human search grew harder, but not for every network or way of labelling"
    else:
        finding = "did not clearly fall as human search grew harder"
    if table["r"].notna().any():
        finding += f" (median {prose.equals('𝑟', number(table['r'].median(), 2))})"
    headline = f"On the photographs, accuracy {finding}."
    correlations = Table(
        name="correlations",
        title="Accuracy against search difficulty",
        caption="Repeated-measures correlations of a bin’s accuracy with its index, with "
        "replicates as subjects. They describe the means of bins and not single photographs, and "
        f"are undefined where accuracy did not vary. From {table['scale'].iloc[0]}.",
        header=["Network", "𝑟", "95% interval", "𝑝", "df", "Published 𝑟"],
        lines=sectioned(table, lambda row: f"Labels: {row['labels']}", _line),
        stubs=1,
    )
    return Section(
        name="photographs",
        title="Photographs",
        paragraphs=[headline],
        headline=headline,
        figures=figures,
        tables=[correlations],
        values={"photographs/scale": Value(table["scale"].iloc[0])},
    )


def _line(row: Row) -> Line:
    interval = p = prose.NO_VALUE
    if pd.notna(row["r"]):
        interval = f"[{number(row['ci_low'], 2)}, {number(row['ci_high'], 2)}]"
        p = prose.probability(row["p"])
    name = run_title(row["net"], row["training"])
    return name, number(row["r"], 2), interval, p, number(row["dof"]), number(row["published_r"], 2)
