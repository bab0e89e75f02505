"""Exports 16 panels as one PDF, beside the time that matplotlib took to write them.

Usage: assemblies.py OMICOS

Every omicos command starts its own host, as the first of a day does.
"""

from __future__ import annotations

import os
import pty
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import seconds

PANELS = 16
TARGET_SECONDS = 2
ROUNDS = int(os.environ.get("BENCH_ROUNDS", "3"))
ENVIRONMENTS = Path(os.environ.get("OMICOS_TEST_ENV", Path.home() / ".cache/omicos-test"))
DRAW = f"""
import sys, matplotlib.pyplot as plt, numpy as np
for i in range({PANELS}):
    points = np.random.default_rng(i).normal(size=(2, int(sys.argv[2])))
    plt.scatter(*points, s=6, alpha=0.5)
    plt.savefig(f"{{i}}.{{sys.argv[1]}}", dpi=200)
    plt.close()
"""


def export(omicos: str, folder: Path) -> float:
    """A PDF is exported only at a terminal."""
    command = [omicos, "figure", "assemble", "figure.toml", "-o", "figure.pdf", "--yes"]
    keyboard, terminal = pty.openpty()
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, stdin=terminal, capture_output=True, check=True)
    took = time.perf_counter() - start
    os.close(terminal)
    os.close(keyboard)
    seconds([omicos, "stop"], folder)
    return took


def measure(omicos: str, kind: str, points: int) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python = str(ENVIRONMENTS / "plots/bin/python")
        drawing = seconds([python, "-c", DRAW, kind, str(points)], folder)
        panels = "".join(f"[[panels]]\nfile = '{i}.{kind}'\n" for i in range(PANELS))
        (folder / "figure.toml").write_text(panels)
        took = median(export(omicos, folder) for _ in range(ROUNDS))
        subprocess.run(["qpdf", "--check", folder / "figure.pdf"], capture_output=True, check=True)
    holds = took < TARGET_SECONDS
    print(
        f"{PANELS} {kind} panels of {points:6,} points as PDF  "
        f"omicos {took:5.2f} s  (matplotlib {drawing:5.2f} s)  "
        f"target {TARGET_SECONDS} s: {'ok' if holds else 'MISSED'}"
    )
    return holds


if __name__ == "__main__":
    binary = str(Path(sys.argv[1]).resolve())
    cases = [("pdf", 3000), ("svg", 3000), ("png", 3000), ("svg", 30_000)]
    verdicts = [measure(binary, kind, points) for kind, points in cases]
    sys.exit(0 if all(verdicts) else 1)
