# The paths and functions of rules/trials.smk.

from searchfit.observer.plugins import plugin_of
from searchfit.pipeline.checksums import checksums
from searchfit.pipeline.sources import participants_file, source_files

STAGED = "resources/staged/{study}"


@cache
def sources(study):
    with refusing():
        return [*source_files(STUDIES[study]), *participants_file(STUDIES[study])]


@cache
def source_checksums(study):
    """Snakemake alone would overlook a file that was replaced by an older one."""
    settings = STUDIES[study]
    with refusing():
        own = sources(study) if settings.files else participants_file(settings)
        return checksums([*own, *settings.plugins])


@cache
def plugins_of(study, *models):
    """The checksums of the study's plugins that these models take their rules from."""
    used = {plugin.checksum for plugin in map(plugin_of, models) if plugin}
    return {path: own for path, own in checksums(STUDIES[study].plugins).items() if own in used}


def designs_of(studies):
    """An input function stops at the first design that it lacks. These let all be read at once."""
    early = [file for study in studies for file in EARLY_FILES.get(study, [])]
    return expand(rules.design.output, study=studies) + early
