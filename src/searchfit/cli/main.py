"""The `searchfit` command. Each subcommand imports its own module, so `--help` is instant."""

import io
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from searchfit.errors import InputError
from searchfit.pipeline.jobs import refusing, spare_the_collector


def main(argv: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or a file would get a code page that lacks most letters.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    spare_the_collector()
    argv = list(sys.argv[1:] if argv is None else argv)
    if argv[:1] == ["run"] and not {"-h", "--help"} & set(argv):
        options = {"command": "run", "arguments": argv[1:]}
    else:
        options = vars(_parser().parse_args(argv))
    command = str(options.pop("command"))
    with refusing():
        try:
            getattr(import_module(f"searchfit.cli.{command}"), command)(**options)
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            sys.exit(141)
        except OSError as error:
            raise InputError(f"{error.filename or command}: {error.strerror or error}.") from None


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="searchfit", description="Fit Bayesian observers to visual search trials."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{name}: {summary}.")

    init = command("init", "start a project, with a simulated example that runs as it is")
    init.add_argument("folder", metavar="DIR", type=Path, help="the folder of the project")
    init.add_argument(
        "--times", action="store_true", help="a study of response times, with no record of items"
    )

    check = command("check", "say what the trial files hold, and what looks wrong")
    fit = command("fit", "fit every subject, condition and task, and print a table")
    for each in (check, fit):
        each.add_argument("files", metavar="FILE", nargs="*", help="a file, folder or pattern")
        each.add_argument(
            "--study",
            metavar="YAML",
            type=Path,
            help="a study file to take the mapping and other settings from; without FILE, also "
            "the files",
        )
        each.add_argument(
            "--as-meant",
            metavar="FINDING",
            action="append",
            help="a finding that would stop the fit but is as meant; repeat for several",
        )
    fit.add_argument(
        "--model",
        dest="models",
        metavar="NAME",
        action="append",
        help="a model to fit; repeat for several (default: optimal and optimal+noise)",
    )
    fit.add_argument(
        "--formula",
        dest="formulas",
        metavar="TEXT",
        action="append",
        help='effects on a parameter, as in "J ~ cue * group"; repeat for other parameters',
    )
    fit.add_argument(
        "--participants", metavar="PATH", help="a table of the subjects' properties, for formulas"
    )
    fit.add_argument("--csv", metavar="PATH", type=Path, help="save the table")
    fit.add_argument("--plot", metavar="PATH", type=Path, help="draw data and fits: PDF, PNG, SVG")
    fit.add_argument("--cores", metavar="N", type=int, help="processes to use (default: all)")

    run = command("run", "build the fits, figures, report and PDF of the project in this folder")
    run.add_argument(
        "arguments",
        metavar="ARGS",
        nargs="*",
        help="the name of a study, and any argument of Snakemake, such as --dry-run or --cores 4",
    )
    return parser
