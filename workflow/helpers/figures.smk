# The paths and functions of rules/figures.smk.

from searchfit import clients
from searchfit.analyses import registry
from searchfit.figures import plan as figure_plan

DRAWN = "results/{study}/.batches/figures/{batch}.json"
FIGURE_CODE = [
    code(name) for name in ["figures.py", *registry.MODULES, *clients.code("figures.numbered")]
]


@cache
def batches_in(design_file):
    entries = registry.every_figure(load_design(design_file))
    return figure_plan.batches(entries, registry.slow_tables())


def figure_batches(wildcards):
    return batches_in(str(checkpoints.design.get(study=wildcards.study).output.design))


def figure_threads(wildcards):
    """A study's three kinds of batch can run at the same time."""
    return processes_for_one_of(3)


def figure_receipts(wildcards, of_subjects):
    return [
        DRAWN.format(study=wildcards.study, batch=batch)
        for batch, entries in figure_batches(wildcards).items()
        if (entries[0].subject is not None) == of_subjects
    ]


def figure_files(wildcards):
    return figure_receipts(wildcards, of_subjects=False)


def subject_figure_files(wildcards):
    return figure_receipts(wildcards, of_subjects=True)


def tables_of(entries):
    return sorted({table(name) for entry in entries for name in entry.tables})


def named_figure(wildcards):
    for entries in figure_batches(wildcards).values():
        for entry in entries:
            if entry.name == wildcards.figure:
                return entry
    raise ValueError(f"The study {wildcards.study} has no figure {wildcards.figure}.")
