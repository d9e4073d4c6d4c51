"""Results kept by the content that they came from. The cache may be deleted at any time."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import threading
import time
from collections import OrderedDict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from lemmata.files import write_whole

_PACKAGES = ("lemmata", "derivations", "numeric/evidence")
_SCRATCH_CHARACTERS = 50_000_000
_KEPT_SECONDS = 7 * 24 * 3600  # how long the entries of another version stay


def default_folder() -> Path:
    return Path(os.environ.get("LEMMATA_CACHE_DIR") or user_cache_path("lemmata")) / "check"


@cache
def _version() -> str:
    """It changes with any code that a verdict depends on."""
    top, digest = Path(__file__).parents[2], hashlib.sha256()
    for package in _PACKAGES:
        for file in sorted((top / package).rglob("*.py")):
            digest.update(file.read_bytes())
    return "version-" + digest.hexdigest()[:16]


class Cache:
    """With no folder, or one that cannot be written, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder and folder / _version()

    def key(self, *parts: object) -> str:
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def get(self, key: str) -> Any:
        try:
            return json.loads((self.folder / key).read_bytes()) if self.folder else None
        except (OSError, ValueError):
            return None

    def put(self, key: str, value: Any) -> None:
        if not self.folder:
            return
        with suppress(OSError):
            if not self.folder.is_dir():
                self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                _forget_old_versions(self.folder.parent)
            write_whole(self.folder / key, json.dumps(value).encode())


class Scratch(Cache):
    """For text that is being typed. It reads the folder, and keeps only its latest entries, in memory."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder)
        self.latest: OrderedDict[str, str] = OrderedDict()
        self.size = 0
        self.lock = threading.Lock()

    def get(self, key: str) -> Any:
        with self.lock:
            if key in self.latest:
                self.latest.move_to_end(key)
                return json.loads(self.latest[key])
        return super().get(key)

    def put(self, key: str, value: Any) -> None:
        with self.lock:
            self.size -= len(self.latest.pop(key, ""))
            self.size += len(self.latest.setdefault(key, json.dumps(value)))
            while self.size > _SCRATCH_CHARACTERS:
                self.size -= len(self.latest.popitem(last=False)[1])


def _forget_old_versions(folder: Path) -> None:
    for each in folder.glob("version-" + "[0-9a-f]" * 16):
        if time.time() - each.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(each, ignore_errors=True)
