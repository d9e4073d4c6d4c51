import os
import time


def pids(count):
    for _ in range(count):
        yield os.getpid()
        time.sleep(0.01)


def stall():
    yield "kept"
    time.sleep(600)
