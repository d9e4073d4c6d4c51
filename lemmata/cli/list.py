"""`lemmata list`: the entries of the catalogue."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(args: Namespace) -> int:
    from derivations.results import CATALOGUE
    from derivations.typeset import plain_prose

    rows = [{"id": r.id, "title": plain_prose(r.title), "topic": r.topic} for r in CATALOGUE.values()]
    width = max(map(len, CATALOGUE))
    text = "\n".join(f"{row['id']:{width}}  {row['title']}" for row in rows)
    print(json.dumps(rows, indent=2) if args.format == "json" else text)
    return 0
