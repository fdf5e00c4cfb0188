# The paths and functions of rules/outputs.smk.

from searchfit.papers.nicholson_prinz.project import NO_PHOTOGRAPHS, check_installed

SET_SIZE_TABLES = [
    "set_size_counts",
    "set_size_effects",
    "set_size_runs",
    "set_size_histories",
    "test_displays",
]
PHOTO_TABLES = [
    "difficulty_accuracy",
    "difficulty_correlations",
    "photograph_runs",
    "photograph_histories",
]
BRIDGE_TABLES = ["bridge_curves", "bridge_factors", "bridge_summary"]
BRIDGE_STUDIES = list(NETWORK_STUDIES)
BRIDGE_INPUTS = expand(
    [TRIALS, DESIGN, *map(table, ["curves", "model_curves", "regressions", "fits"])],
    study=BRIDGE_STUDIES,
)
NETWORK_TABLES = [
    *map(network_table, SET_SIZE_TABLES),
    *map(network_table, ["photographs", *PHOTO_TABLES] if PHOTOS.images else []),
    *map(network_table, BRIDGE_TABLES if BRIDGE_STUDIES else []),
]
NETWORK_FIGURES = f"{NETWORK_RESULTS}/.batches/figures.json"
NETWORK_TEXT = [
    code(file)
    for file in sorted((ROOT / "manuscript/networks").iterdir())
    if file.suffix in (".tex", ".bib")
]
# The weights' folder, the device and the like change no table, and so redraw nothing.
REPORTED_SETTINGS = NETWORKS.model_dump(exclude={"device", "weights"})


def network_files(wildcards):
    with refusing():
        check_installed()
    files = [*display_runs(wildcards), *BRIDGE_INPUTS, *NETWORK_TABLES, NETWORK_FIGURES]
    files += expand([KEYS, REPORT, LISTING], study="networks")
    if PHOTOS.images:
        files += photograph_runs(wildcards)
    else:
        announce(NO_PHOTOGRAPHS)
    if TYPESET:
        files += rules.network_manuscript.output
    elif PROJECT.settings.pdf:
        announce(NO_LATEX)
    return files
