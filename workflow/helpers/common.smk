# Settings and the helpers that every stage shares.

import re
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from searchfit import clients
from searchfit.design import Design
from searchfit.errors import InputError
from searchfit.files import write_text
from searchfit.pipeline.fingerprints import PACKAGES, fingerprint, module_file
from searchfit.pipeline.jobs import refusing
from searchfit.pipeline.project import default_studies, load_project
from searchfit.pipeline.records import is_as_made
from searchfit.pipeline.repair import claim_project

ROOT = Path(workflow.basedir)

with refusing():
    PROJECT = load_project(Path("config"), config)
STUDIES = dict(PROJECT.studies)
TYPESET = PROJECT.settings.pdf and all(map(shutil.which, ["latexmk", "xelatex"]))

DRY_RUN = workflow.output_settings.dryrun
HOLDS_PROJECT = workflow.is_main_process and not DRY_RUN and claim_project()
SCRATCH = TemporaryDirectory()

TRIALS = "results/{study}/trials.csv"
DESIGN = "results/{study}/design.json"
FINGERPRINTS = {}
# The input functions of a whole study and of `everything`, to which other files can add.
STUDY_FILES = []
EVERYTHING = []
# By study, the files that it is sure to need, and that can be made while its trials are read.
EARLY_FILES = {}


def paper_files(name):
    files = [ROOT / "workflow/papers" / each.package / name for each in clients.papers().values()]
    return [file for file in files if file.is_file()]


for file in paper_files("studies.smk"):

    include: file


@cache
def default_choice():
    """The studies of a run that names none, and a notice. Only input functions may call this."""
    with refusing():
        return default_studies(PROJECT, download=True)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    study=one_of(STUDIES),


def table(name):
    return f"results/{{study}}/tables/{name}.csv"


def stamp(name, text):
    """An input that holds the text, and so reruns a rule when that changes."""
    path = Path(f"resources/code/{name}.sha256")
    if workflow.is_main_process and not (path.is_file() and path.read_bytes() == text.encode()):
        # Any other run, a dry one too, plans with a copy and leaves the project as it is.
        path = path if HOLDS_PROJECT else Path(SCRATCH.name, path.name)
        write_text(path, text)
    return path.as_posix()


@cache
def code(name):
    """An input that reruns the rule when a script, a module, or anything they import is edited.

    `name` is that of a module or of a script in scripts/, or the Path of any other file of ours.
    """
    if isinstance(name, Path):
        base = PACKAGES if name.is_relative_to(PACKAGES) else ROOT
        source, name = name, "-".join(name.relative_to(base).parts)
    else:
        source = ROOT / "workflow/scripts" / name if name.endswith(".py") else module_file(name)
    FINGERPRINTS[name] = stamp(name, fingerprint(source) if workflow.is_main_process else "")
    return FINGERPRINTS[name]


def design(wildcards):
    """The study's Design, for input functions. They are called again once the trials are read."""
    return load_design(str(checkpoints.design.get(study=wildcards.study).output.design))


@cache
def load_design(path):
    with refusing():
        if is_as_made(path) is False:
            raise InputError(f"{path} is damaged or edited, so only a real run can plan the jobs.")
    return Design.load(path)
