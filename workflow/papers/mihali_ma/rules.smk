# Mihali & Ma (2020). Its tables, figures and article come from the general rules.

from searchfit.papers.mihali_ma import source as mihali_ma_source
from searchfit.papers.mihali_ma.analyses import THEORY
from searchfit.papers.mihali_ma.printed import MODELS

# The theory needs no trials. Without them on disk, though, there may be no paper to build.
for name, study in STUDIES.items():
    has_models = tuple(study.models) == MODELS and study.joint and not study.formulas
    is_the_paper = study.published == "mihali-ma-2020" and has_models
    if is_the_paper and all(path.is_file() for path in mihali_ma_source.files()):
        EARLY_FILES[name] = [table(each).format(study=name) for each in THEORY.tables]


# It knows only the absent files, so that Snakemake never deletes one to fetch it again.
rule download_mihali_ma:
    output:
        [path.as_posix() for path in mihali_ma_source.files() if not path.is_file()],
    log:
        "logs/download/mihali-ma-2020.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
        runtime=30,
    script:
        "scripts/download.py"
