"""Kinds of input, memory, threads, forks, pickling and the disk cache."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction

import numba
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import numeric
from numeric.runtime.calls import machine, threads

pytestmark = pytest.mark.usefixtures("compiled")

GRID = np.arange(-12.0, 12).reshape(2, 3, 4) / 4
LARGE = np.random.default_rng(0).normal(size=1_000_003)


@pytest.fixture
def restored_threads():
    before = numeric.get_num_threads()
    yield
    numeric.set_num_threads(before)


@pytest.mark.parametrize(
    "x",
    [
        [1, 2.5],
        range(20),
        [Fraction(1, 3), 10**30],
        pd.Series([1.5, 2.5], index=[7, 8]),
        pd.DataFrame(GRID[0]),
        np.empty((0, 3)),
        np.array(1.5),
        np.ones((1, 1)),
        GRID,
        GRID.ravel()[::-2],
        GRID.transpose(2, 0, 1),
        np.broadcast_to(1.5, 20),
        np.frombuffer(b"\0" + GRID.tobytes(), offset=1),
        GRID.astype(">f8"),
        GRID.astype(np.float32),
        GRID.astype(np.int8),
        GRID > 0,
        np.random.default_rng(0).integers(-(2**63), 2**63, 19),
        np.float32(0.1),
    ],
    ids=lambda x: f"{type(x).__name__}-{getattr(x, 'dtype', '')}",
)
def test_kinds_of_input(x):
    expected = stats.norm.logpdf(np.asarray(x, dtype=float), 1, 2)
    assert_allclose(numeric.normal_logpdf(x, 1, 2), expected, rtol=1e-14, strict=True)


def test_missing_entries_give_nan():
    columns = [pd.Series([1, None], dtype=dtype) for dtype in ("Int64", "boolean")]
    for x in (np.ma.array([1, 2], mask=[False, True]), pd.Series([1, pd.NA]), *columns):
        assert_array_equal(np.isnan(numeric.normal_logpdf(x, 0, 1)), [False, True])


@pytest.mark.parametrize("x", ["1.5", ["1.5"], None, 1j, np.array([1j]), [[1], [1, 2]]], ids=repr)
def test_what_is_no_real_number_is_refused(x):
    with pytest.raises(TypeError, match="x must be a real number"):
        numeric.normal_logpdf(x, 0, 1)


def test_broadcasting_and_keywords():
    x, mu, sigma = GRID[0, 0], GRID[0, :, :1], np.array([1.0, 2.0])[:, None, None]
    assert_allclose(
        numeric.normal_logpdf(sigma=sigma, x=x, mu=mu), stats.norm.logpdf(x, mu, sigma), strict=True
    )


def test_every_length_fills_its_result_as_single_calls_would():
    for length in range(20):
        x = LARGE[:length]
        assert numeric.normal_pdf(x, 0.5, 3).tolist() == [numeric.normal_pdf(value, 0.5, 3) for value in x]


@pytest.mark.parametrize(
    "x", [LARGE, LARGE[::2], LARGE.astype(np.float32)], ids=["plain", "strided", "float32"]
)
def test_a_pointwise_call_allocates_only_its_result(x):
    numeric.normal_logpdf(x, 0, 1)
    tracemalloc.start()
    result = numeric.normal_logpdf(x, 0, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + 50_000


def test_results_do_not_depend_on_the_threads(restored_threads):
    results = []
    for count in (1, 2):
        numeric.set_num_threads(count)
        results.append((numeric.normal_pdf(LARGE, 0, 1), numeric.normal_mle(LARGE + 1e9)))
    assert_array_equal(results[0][0], results[1][0])
    assert_allclose(results[0][0], stats.norm.pdf(LARGE), rtol=1e-13)
    assert (
        results[0][1]
        == results[1][1]
        == pytest.approx((1e9 + LARGE.mean(), np.var(LARGE + 1e9 - 1e9)), rel=1e-13)
    )


def test_a_cap_of_one_keeps_work_on_the_calling_thread(restored_threads):
    numeric.set_num_threads(1)
    numeric.normal_pdf(LARGE, 0, 1)
    helpers = [time.pthread_getcpuclockid(t.ident) for t in threading.enumerate() if t.name == "numeric"]
    before = sum(map(time.clock_gettime, helpers))
    for _ in range(50):
        numeric.normal_pdf(LARGE, 0, 1)
    assert sum(map(time.clock_gettime, helpers)) - before < 0.005


@pytest.mark.parametrize(
    ("files", "most"),
    [
        ({"cpu.max": "150000 100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "20000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
    ],
)
def test_a_container_gets_no_more_threads_than_its_quota(tmp_path, files, most):
    unlimited = threads.processors(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert threads.processors(tmp_path) == (most or unlimited)


def test_the_pieces_cover_every_row():
    for length in (7_001, 20_000, 65_537, 300_007):
        assert_allclose(numeric.normal_pdf(LARGE[:length], 0, 1), stats.norm.pdf(LARGE[:length]), rtol=1e-13)


@pytest.mark.parametrize("columns", [2, 5, 8, 128, 129])
def test_many_short_rows(columns):
    x, mu = LARGE[: 1003 * columns].reshape(-1, columns).copy(), LARGE[:columns]
    x[-1, -1], sigma = np.inf, np.exp(mu)
    for points in (x, x[:, :1]):
        assert_allclose(
            numeric.normal_logpdf(points, mu, sigma), stats.norm.logpdf(points, mu, sigma), atol=1e-14
        )
    sigma[-1] = 0
    with pytest.raises(ValueError, match="sigma"):
        numeric.normal_logpdf(x, mu, sigma)


def test_calls_leak_nothing():
    def calls():
        (
            numeric.normal_mle(LARGE[:70_000]),
            numeric.normal_pdf(GRID, 0, sigma=1),
            numeric.normal_pdf(0.5, 0, 1),
        )
        with suppress(ValueError):
            numeric.normal_pdf(GRID, 0, -1)
        with pytest.raises(OverflowError):
            numeric.normal_pdf(10**400, 0, 1)

    calls(), gc.collect()
    blocks, references = sys.getallocatedblocks(), sys.getrefcount(GRID)
    for _ in range(500):
        calls()
    gc.collect()
    assert sys.getallocatedblocks() < blocks + 250
    assert sys.getrefcount(GRID) == references


_k, _n = sp.symbols("k n")


@pytest.mark.parametrize(
    ("expr", "endless"),
    [
        (sp.Sum(1 / _k, (_k, 1, _n)), 1e12),
        (sp.airyai(_n), LARGE[:100_000]),
        (sp.sqrt(2 + _n) - sp.sqrt(2), LARGE * 1e-200),
    ],
    ids=["sum", "mpmath", "last resort"],
)
def test_ctrl_c_ends_a_long_call(expr, endless):
    f = numeric.lambdify(_n, expr)
    few = endless[:2] if np.ndim(endless) else 3.0
    before, start = f(few), time.process_time()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        f(endless)
    signal.signal(signal.SIGINT, previous)
    assert time.process_time() - start < 3
    assert_array_equal(f(few), before)


def test_an_error_in_any_share_is_raised():
    sigma = np.ones_like(LARGE)
    sigma[-1] = 0
    with pytest.raises(ValueError, match="sigma"):
        numeric.normal_pdf(LARGE, LARGE, sigma)
    with pytest.raises(ValueError, match="every entry of p"):
        numeric.entropy(np.append(np.full(500_000, 2e-6), -1e-12))


def test_calls_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda mu: numeric.normal_logpdf(LARGE, mu, 1).sum(), range(8))
    assert list(results) == [numeric.normal_logpdf(LARGE, mu, 1).sum() for mu in range(8)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_calls_after_a_fork():
    expected = numeric.normal_logpdf(LARGE, 0, 1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(numeric.normal_logpdf, (LARGE, 0, 1)).get(60), expected)


@pytest.mark.parametrize("name", numeric.__all__)
def test_public_names_pickle_and_are_documented(name):
    function = getattr(numeric, name)
    assert pickle.loads(pickle.dumps(function)) is function
    assert function.__doc__


def _run(program, **environment):
    command = [sys.executable, "-c", program]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    ).stdout


def test_the_first_calls_of_a_formula_import_no_numba():
    program = """if True:
        import sys, numeric
        found = numeric.entropy([0.5, 0.5], 2), numeric.gamma_cdf(1e3, 2, 3), numeric.gamma_logpdf(1, 1, 1)
        print(*found, "numba" in sys.modules)
    """
    assert _run(program).split() == ["1.0", "1.0", "-1.0", "False"]


def test_a_second_process_loads_from_the_cache_and_imports_no_sympy(tmp_path):
    program = """if True:
        import sys, numeric
        from numeric.runtime.calls import machine
        from numeric.runtime.loops import early
        [numeric.entropy([0.5, 0.5], 2) for _ in range(early.CALLS)]
        assert not machine._alive
        functions = [getattr(numeric, name) for name in numeric.__all__ if name != "lambdify"]
        print(numeric.entropy([0.5, 0.5], 2), "sympy" in sys.modules, len(machine._alive[0].stats.cache_hits))
        print(numeric.get_num_threads())
    """
    outputs = [
        _run(program, NUMBA_CACHE_DIR=str(tmp_path), LEMMATA_NUM_THREADS="1").split() for _ in range(2)
    ]
    assert outputs == [["1.0", "False", "0", "1"], ["1.0", "False", "1", "1"]]


def test_a_damaged_cache_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    for suffix in ("nothing", "nbc", "nbi", "nothing"):
        for path in tmp_path.rglob(f"*.{suffix}"):
            os.truncate(path, 20)
        assert numeric.lambdify(_n, 2 * _n, doc=f"{suffix}{len(machine._alive)}")(4) == 8
    assert machine._alive[-1].stats.cache_hits


def test_it_works_with_nowhere_to_write_a_cache(tmp_path):
    (blocked := tmp_path / "file").touch()
    environment = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": f"{blocked}/cache",
    }
    assert _run("import numeric; print(numeric.normal_cdf([0] * 10**5, 0, 1)[0])", **environment) == "0.5\n"
