import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lemmata.documents.clock import OutOfTime, time_limit


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def limits_hold():
    with pytest.raises(OutOfTime), time_limit(0.01):
        spin(20)
    with time_limit(0.05):
        with pytest.raises(OutOfTime), time_limit(0.1):  # the outer limit stands still
            spin(20)
        time.sleep(0.12)  # and waiting costs nothing
    with pytest.raises(OutOfTime), time_limit(0.02):  # it runs again afterwards
        with time_limit(5):
            pass
        spin(20)
    spin(0.1)  # no limit outlasts its block


def test_in_the_main_thread():
    limits_hold()


def test_in_another_thread():
    with ThreadPoolExecutor(1) as executor:
        executor.submit(limits_hold).result()


def test_with_only_what_windows_has(monkeypatch):
    monkeypatch.delattr(signal, "setitimer", raising=False)
    monkeypatch.delattr(time, "pthread_getcpuclockid", raising=False)
    limits_hold()
