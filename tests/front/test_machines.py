"""What differs from one user's machine to the next: its encoding, shell, disk, and the files about."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lemmata.cli import main

ROOT = Path(__file__).parents[2]


def python(folder, *words, env=None, **options):
    env = os.environ | {"PYTHONPATH": str(ROOT), "LEMMATA_CACHE_DIR": str(folder / "cache")} | (env or {})
    return subprocess.run(
        [sys.executable, *words], cwd=folder, env=env, capture_output=True, encoding="utf-8", **options
    )


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEMMATA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path


def test_redirected_output_is_utf8_whatever_the_code_page(here):
    (here / "均值é.md").write_text(r"$$\unknown = ($$")
    done = python(here, "-m", "lemmata", "check", "--all", ".", "没有.md", env={"PYTHONIOENCODING": "cp1252"})
    assert "没有.md" in done.stderr
    done = python(here, "-m", "lemmata", "check", "--all", ".", env={"PYTHONIOENCODING": "cp1252"})
    assert "均值é.md:1:" in done.stdout


@pytest.mark.parametrize(
    "pattern, count", [("*.md", "2 files"), ("**/?.md", "2 files"), ("[a].md", "1 file"), ("*.tex", None)]
)
def test_wildcards_need_no_shell(here, capsys, pattern, count):
    (here / "part").mkdir()
    for name in ("b.md", "[a].md", "part/c.md"):
        (here / name).write_text("words")
    status, said = main(["check", pattern]), capsys.readouterr()
    assert f"in {count}:" in said.out if count else status == 2 and "*.tex" in said.err


@pytest.mark.parametrize("name", ["numeric.py", "reports.py", "derivations.py", "reports/__init__.py"])
def test_a_module_of_one_of_our_names_is_named_and_never_run(here, name):
    (here / name).parent.mkdir(exist_ok=True)
    (here / name).write_text("open('ran', 'w')")
    (here / "script.py").write_text("import lemmata\nlemmata.verify('x = x')")
    message = f"{here / Path(name).parts[0]} hides lemmata's own package"
    assert python(here, "script.py").stderr.splitlines()[-1].startswith(f"ImportError: {message}")
    done = python(here, "-m", "lemmata", "verify", "x = x")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and message in done.stderr
    assert not (here / "ran").exists()


def test_plain_folders_of_our_names_do_no_harm(here):
    for name in ("reports", "numeric", "derivations"):
        (here / name).mkdir()
    # As in an editable install that finds the packages by a hook, and not on the path
    code = f"""
import runpy
runpy.run_path({str(ROOT / "lemmata" / "clashes.py")!r})["refuse_clashes"]()
import numeric; print(numeric.__file__)"""
    assert python(here, "-c", code, env={"PYTHONPATH": ""}).stdout.strip() == str(
        ROOT / "numeric/__init__.py"
    )


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_leaves_the_earlier_report_and_no_litter(here):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    (here / "a.md").write_text("# Words\n\nand $x$")
    (here / "out.json").write_text("earlier")
    words = "-B", "-m", "lemmata", "check", "a.md", "--out", "out.json"
    done = python(here, *words, preexec_fn=fill)
    assert done.returncode == 2 and "out.json" in done.stderr
    assert (here / "out.json").read_text() == "earlier"
    assert sorted(each.name for each in here.iterdir() if each.is_file()) == ["a.md", "out.json"]
    assert not list(here.rglob("*.tmp"))


@pytest.mark.skipif(os.name != "posix", reason="makes a link")
def test_a_report_may_be_written_again_through_a_link_and_keeps_its_mode(here):
    (here / "a.md").write_text("words")
    (here / "real.html").touch(0o600)
    (here / "out.html").symlink_to("real.html")
    assert [main(["check", "a.md", "--format", "html", "--out", "out.html"]) for _ in range(2)] == [0, 0]
    assert "<html" in (here / "real.html").read_text("utf-8")
    assert (here / "out.html").is_symlink() and (here / "real.html").stat().st_mode & 0o777 == 0o600
