import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from derivations.workers import Cancellation, Limits, in_parallel, run

TASKS = """
import os
def pid(): yield os.getpid()
def stall(path=os.devnull):
    yield "kept"
    with open(path, "w") as file: file.write(str(os.getpid()))
    yield 9 ** 9 ** 9
def hoard(): yield bytearray(2 ** 33)
"""
PIDS, STALL = "tests.front.worker_tasks:pids", "tests.front.worker_tasks:stall"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def script(folder, code):
    (folder / "tasks.py").write_text(TASKS)
    (folder / "main.py").write_text(f"import os\nfrom derivations.workers import *\n{code}")
    return subprocess.Popen(
        [sys.executable, "main.py"], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )


def test_limits_keep_what_was_found_in_a_script_with_no_guard(tmp_path):
    code = """
late = run("tasks:stall", limits=Limits(0.5))
print(late.value, late.limit, run("tasks:hoard").limit)
first = run("tasks:pid").value
if os.fork() == 0:
    print(run("tasks:pid").value not in (first, None), flush=True)
    os._exit(0)
os.wait()
print(run("tasks:pid").value == first)
"""
    assert sorted(script(tmp_path, code).communicate(timeout=60)[0].split()) == [
        "True",
        "True",
        "kept",
        "memory",
        "time",
    ]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("sign", [signal.SIGKILL, signal.SIGINT])
def test_no_worker_outlives_its_parent(sign, tmp_path):
    code = """
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
list(in_parallel(lambda path: run("tasks:stall", path, limits=Limits(60)), ["pid"]))
"""
    parent, note = script(tmp_path, code), tmp_path / "pid"
    eventually(lambda: note.exists() and note.read_text())
    os.kill(parent.pid, sign)
    parent.communicate(timeout=20)
    eventually(lambda: has_ended(note.read_text()))


def test_threads_get_their_own_answers_in_order():
    assert list(in_parallel(lambda n: run("builtins:range", n + 1).value, range(20), jobs=4)) == list(
        range(20)
    )


def test_a_limit_must_be_positive():
    with pytest.raises(ValueError, match="time limit"):
        Limits(0)


def test_a_cancelled_task_stops_at_its_next_value_and_its_worker_is_kept():
    cancellation, seen = Cancellation(), []
    pid = run(PIDS, 1).value

    def note(value):
        seen.append(value)
        cancellation.cancel()

    assert run(PIDS, 10**12, on_value=note, cancellation=cancellation).limit == "cancelled"
    assert set(seen) == {pid} == {run(PIDS, 1).value}
    assert run(PIDS, 1, cancellation=cancellation).value is None


def test_a_cancelled_task_that_yields_nothing_more_is_killed(monkeypatch):
    monkeypatch.setattr("derivations.workers._SECONDS_TO_STOP", 0.05)
    cancellation = Cancellation()
    outcome = run(STALL, on_value=lambda _: cancellation.cancel(), cancellation=cancellation)
    assert (outcome.value, outcome.limit) == ("kept", "cancelled")
