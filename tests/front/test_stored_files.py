"""Settings, comments and a batch file in the formats of release 069d2e2 give the statuses that it gave."""

import json
from pathlib import Path

from lemmata import check
from lemmata.cli import main

STORED = Path(__file__).parent / "stored"


def test_settings_and_comments():
    report, lines = check([STORED], cache=False, jobs=1), {}
    for finding in report:
        status = "confirmed" if finding.status in ("proved", "supported") else finding.status
        lines.setdefault(Path(finding.path).name, {}).setdefault(status, []).append(finding.line)
    assert not report.problems
    assert lines == {
        "chapter.tex": {"assumed": [1], "confirmed": [2], "ignored": [3, 6], "refuted": [8]},
        "notes.md": {
            "assumed": [1, 3, 5, 7, 11],
            "confirmed": [1, 3, 5, 7, 9, 9, 13],
            "ignored": [16, 19],
            "refuted": [22],
        },
    }


def test_a_batch_file(capsys):
    assert main(["verify", "--batch", str(STORED / "claims.jsonl")]) == 1
    records = map(json.loads, capsys.readouterr().out.splitlines())
    assert [(each["line"], each.get("id"), each["status"]) for each in records] == [
        (1, "mean", "proved"),
        (2, 2, "refuted"),
        (3, None, "proved"),
        (4, None, "unreadable"),
    ]
