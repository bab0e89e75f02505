"""Measures what recording files costs, and how quickly `omicos why` answers.

Usage: provenance.py OMICOS

Each notebook runs in a project, with record_files on and off in turn.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from measure import seconds, verdict
from notebooks import CASES, notebook

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "7"))
PAIRS = 24
RECEIPTS = 20_000
PER_RUN = 5_000
FILES = [
    "import os; os.makedirs('many', exist_ok=True)",
    "for i in range(5000): open(f'many/{i}', 'w').write('x')",
    "n = sum(len(open(f'many/{i}').read()) for i in range(5000))",
]


def project(folder: Path, recording: str) -> Path:
    folder.mkdir()
    (folder / "omicos.toml").write_text(
        f"python = {json.dumps(sys.executable)}\nrecord_files = '{recording}'\n"
    )
    return folder


def overhead(omicos: str, folders: list[Path], name: str, kind: str, cells: list[str]) -> float:
    """Runs differ by more than recording costs, so this is the median over many pairs of runs."""
    for folder in folders:
        (folder / "n.ipynb").write_text(json.dumps(notebook(kind, cells)))
    pairs = []
    for turn in range(PAIRS if name == "scanpy" else ROUNDS):
        order = 1 if turn % 2 else -1
        pairs.append([seconds([omicos, "run", "n.ipynb"], f) for f in folders[::order]][::order])
    low, added, high = quantiles(on / off - 1 for on, off in pairs)
    on, off = map(median, zip(*pairs, strict=True))
    print(
        f"{name:<12} recorded {on:6.3f} s  not {off:6.3f} s"
        f"  {added:+.1%} (quartiles {low:+.1%} and {high:+.1%})"
    )
    return added


def lookup(omicos: str, folder: Path) -> bool:
    """One cell in ten writes a file."""
    for run in range(RECEIPTS // PER_RUN):
        cells = [
            f"x{i} = {i}" if i % 10 else f"open('{run}-{i}', 'w').write('{run} {i}')"
            for i in range(PER_RUN)
        ]
        (folder / "n.ipynb").write_text(json.dumps(notebook("py", cells)))
        seconds([omicos, "run", "n.ipynb", "--no-request-save-on-cell-execute"], folder)
    chain = [f"open('c{i + 1}', 'w').write(open('c{i}').read() + 'x')" for i in range(20)]
    (folder / "c0").write_text("x")
    try:
        for code in chain:
            seconds([omicos, "exec", code], folder)
        first = seconds([omicos, "why", "c20"], folder)
        answer = subprocess.check_output([omicos, "why", "c20", "--json"], cwd=folder)
        if len(json.loads(answer)["steps"]) != len(chain):
            raise SystemExit("the trail is wrong")
        took = median(seconds([omicos, "why", "c20"], folder) for _ in range(ROUNDS))
    finally:
        seconds([omicos, "stop"], folder)
    print(f"why, 20 steps among {RECEIPTS:,} receipts: {took * 1000:.0f} ms; first {first:.2f} s")
    return verdict("why under 100 ms", took < 0.1)


def main(omicos: str, scratch: Path) -> bool:
    folders = [project(scratch / "on", "interpreter"), project(scratch / "off", "off")]
    for name in ("hello", "cells500", "rhello", "rcells200"):
        overhead(omicos, folders, name, *CASES[name])
    overhead(omicos, folders, "files10k", "py", FILES)
    added = overhead(omicos, folders, "scanpy", *CASES["scanpy"])
    holds = verdict(f"scanpy {added:+.1%}, target under 3%", added < 0.03)
    return lookup(omicos, project(scratch / "many", "interpreter")) and holds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if main(str(Path(sys.argv[1]).resolve()), Path(temporary)) else 1)
