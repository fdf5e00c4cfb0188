import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from searchfit.analyses import registry
from searchfit.analyses.jobs import run_step
from searchfit.analyses.results import Results
from searchfit.papers.mihali_ma import source
from searchfit.papers.mihali_ma.audit.recipes import rescored
from searchfit.papers.mihali_ma.importer import import_fits, import_trials
from searchfit.pipeline.staging import describe
from searchfit.settings import StudySettings
from searchfit.simulated import SimulationSettings, simulate_study
from searchfit.tables import write_table


@pytest.fixture(scope="session")
def authors_files(data_dir):
    return [data_dir / "mihali-ma-2020" / Path(name).name for name in source.DOWNLOAD.files]


@pytest.fixture(scope="session")
def human_trials(authors_files):
    return import_trials(*authors_files[:2])


@pytest.fixture(scope="session")
def published_fits(authors_files):
    return import_fits(authors_files[2])


@pytest.fixture(scope="session")
def make_trials():
    """One simulated observer's trials at one set size."""

    def make(set_size, tasks=("localization",), n=120):
        study = SimulationSettings(
            experiments={"": {"subjects": 1, "slots": set_size}},
            conditions=[""],
            tasks=list(tasks),
            set_sizes=[set_size],
            trials_per_set_size=n,
        )
        return simulate_study(study)[0]

    return make


@pytest.fixture(scope="session")
def analyse(tmp_path_factory):
    """The results of the workflow's steps on the tables given, with blank figures."""
    theory = {}

    def results(study, files=None, **given):
        folder = tmp_path_factory.mktemp("study")
        simulated = study.simulation is not None
        design = describe(
            given["trials"],
            "study",
            paper="mihali-ma-2020",
            simulated=simulated,
            has_true_parameters=simulated,
            settings=study.model_dump(mode="json"),
        )
        design.save(folder / "design.json")
        for name, table in given.items():
            write_table(table, folder / f"tables/{name}.csv")
        waiting = [step for each in registry.analyses_of(design) for step in each.steps]
        while waiting:
            made = {path.stem: path for path in folder.glob("tables/*.csv")}
            step = next(step for step in waiting if made.keys() >= set(step.reads))
            waiting.remove(step)
            outputs = {name: folder / f"tables/{name}.csv" for name in step.writes}
            if theory.keys() >= outputs.keys():
                for name, path in outputs.items():
                    shutil.copyfile(theory[name], path)
                continue
            arguments = {**step.options(study), **(files if step.files else {})}
            run_step(step.compute, {name: made[name] for name in step.reads}, arguments, outputs)
            if not step.reads:
                theory.update(outputs)
        (folder / "figures").mkdir()
        for suffix in (".pdf", ".png"):
            Figure(figsize=(6.6, 1)).savefig(blank := folder / f"blank{suffix}")
            for entry in registry.figures(design):
                shutil.copyfile(blank, folder / f"figures/{entry.name}{suffix}")
        return Results.load(folder)

    return results


@pytest.fixture(scope="session")
def audited(analyse, human_trials, published_fits, authors_files):
    """The human study. The authors' fits stand in for ours, so nothing is fitted."""
    study = StudySettings(published="mihali-ma-2020")
    files = {"published_fits": authors_files[2]}
    scores = rescored(human_trials, published_fits)["rescored"]
    return analyse(
        study, files, trials=human_trials, fits=published_fits.assign(log_likelihood=scores)
    )


class Mirror(ThreadingHTTPServer):
    """A copy of the authors' repository on loopback. `address(way)` says how it behaves."""

    def __init__(self, refusing_port):
        super().__init__(("127.0.0.1", 0), Handler)
        self.refusing_port = refusing_port
        self.files = {}
        self.asked = []
        self.closing = threading.Event()

    def address(self, way):
        port = self.refusing_port if way == "refused" else self.server_port
        return f"http://127.0.0.1:{port}/{way}/"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        way, _, path = self.path.removeprefix("/").partition("/")
        content = self.server.files.get(path, source.MAT_SIGNATURE * 100)
        page = b"<html>Please sign in to use this network.</html>"
        if way == "hanging":
            self.server.closing.wait()
        elif way == "trickling":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n")
            while not self.server.closing.wait(0.05):
                self.wfile.write(b"Wait: more\r\n")
        elif way == "forbidden":
            self.send_error(403)
        else:
            body = {"whole": content, "cut": content[:99], "page": page, "empty": b""}[way]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content if way == "cut" else body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SEARCHFIT_DATA", "")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with Mirror(refusing_port=deaf.getsockname()[1]) as server:
            monkeypatch.setenv("SEARCHFIT_MIRROR", server.address("whole"))
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            yield server
            server.closing.set()
            server.shutdown()
