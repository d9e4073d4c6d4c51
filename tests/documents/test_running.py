import json
from concurrent.futures import Executor, Future

import pytest

import lemmata
from derivations import workers
from lemmata.cli import main
from lemmata.documents import passages

PAGE = "Let $X \\sim N(m, s^2)$. Then\n$$E[X^2] = m^2 - s^2$$\nand $$E[X] = m$$ and $$E[X] + c = d$$\n"


class Broken(Executor):
    def submit(self, *arguments):
        future = Future()
        future.set_exception(RuntimeError("no worker"))
        return future


def test_a_repair_names_its_part_without_braces(run):
    (slip,) = run(text=r"$$l(t) = n \log t - c t$$ $$l''(t) = -\frac{n}{t}$$").refuted
    assert slip.repair == "square it: t, on the right"


def test_a_second_run_is_answered_by_the_cache(run, project, tmp_path):
    project("a.md", PAGE)
    first = run("a.md", cache=tmp_path / "cache")
    assert run("a.md", cache=tmp_path / "cache", executor=Broken()) == first
    project("a.md", PAGE.replace("- s", "+ s"))
    (problem,) = run("a.md", cache=tmp_path / "cache", executor=Broken()).problems
    assert "no worker" in problem.message


def test_a_damaged_cache_is_ignored(run, tmp_path):
    first = run(text=PAGE, cache=tmp_path)
    for entry in tmp_path.glob("*/*"):
        entry.write_text("[{")
    assert run(text=PAGE, cache=tmp_path) == first


def test_givens_and_chains_cross_from_one_passage_to_the_next(run, monkeypatch):
    whole = run(text=PAGE)
    monkeypatch.setattr(passages, "OWN", 1)
    told = []
    assert run(text=PAGE, progress=lambda *state: told.append(state)) == whole
    assert told[-1] == (4, 4)


def test_the_command_line(project, capsys):
    project("bad.md", PAGE)
    project("open.md", PAGE.replace("- s", "+ s"))
    assert main(["check", "--format", "json", "bad.md"]) == 1
    found = [
        (each["path"], each["line"], each["column"], each["status"])
        for each in json.loads(capsys.readouterr().out)
    ]
    assert found[:2] == [("bad.md", 1, 8, "assumed"), ("bad.md", 2, 10, "refuted")]
    assert [main(["check", "open.md", *more]) for more in ([], ["--strict"], ["missing.md"])] == [0, 1, 2]
    assert main(["check", "open.md", "--out", "bad.md"]) == 2
    assert lemmata.check("bad.md").refuted


def test_a_dask_cluster(run):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert run(text=PAGE, executor=client.get_executor()) == run(text=PAGE)


def test_a_worker_that_dies_costs_one_relation(monkeypatch):
    def run_and_die(task, passage, lost, *, on_value, **options):
        for number, outcome in task(passage, lost):
            on_value((number, outcome))
            if (number, outcome) == (1, None):
                return workers.Outcome(None, "memory", "it ran out of memory")
        return workers.Outcome(None)

    monkeypatch.setattr(workers, "run", run_and_die)
    report = lemmata.check(text="$$a + a = 2 a$$ $$b + b = 2 b$$ $$c + c = 2 c$$", cache=False)
    assert [each.status for each in report] == ["proved", "undecided", "proved"]
    assert "memory" in report.findings[1].message and not report.problems
