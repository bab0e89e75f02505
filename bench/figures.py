"""Times a gallery of 5,000 figures, and what PDF and SVG copies cost the next cell.

python bench/figures.py PATH-TO-OMICOS    (with matplotlib, IPython and psutil)
"""

from __future__ import annotations

import json
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from measure import seconds

FIGURES, ROUNDS = 5000, 5
MANY = f"""import io, matplotlib.pyplot as plt
from IPython.display import Image
plt.plot([1, 3, 2]); png = io.BytesIO(); plt.savefig(png); plt.close()
for i in range({FIGURES}): display(Image(png.getvalue() + b"%d" % i))"""
SCATTER = """import os, numpy as np, matplotlib.pyplot as plt
os.environ["OMICOS_FIGURE_COPIES"] = "{copies}"
x, y = np.random.randn(2, {points}); plt.scatter(x, y, c=x, s=1);"""


def wait_for(terminal: int, text: str) -> None:
    seen = b""
    while text.encode() not in seen:
        if not select.select([terminal], [], [], 30)[0]:
            raise SystemExit(f"the workbench never showed {text!r}")
        seen += os.read(terminal, 1 << 16)


def open_gallery(omicos: str, folder: Path) -> float:
    """Seconds from the pane's key to its first thumbnail."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (36, 120))
    environment = {**os.environ, "TERM": "xterm-256color"}
    with subprocess.Popen(
        [omicos, "tui"], cwd=folder, env=environment, stdin=theirs, stdout=theirs, stderr=theirs
    ) as workbench:
        try:
            wait_for(ours, "Figures")
            time.sleep(0.5)
            start = time.perf_counter()
            os.write(ours, b"5")
            wait_for(ours, "▀")
            return time.perf_counter() - start
        finally:
            workbench.terminate()
            os.close(ours)
            os.close(theirs)


def measure(omicos: str, folder: Path) -> list[tuple[str, float, float, str]]:
    def run(*arguments: str) -> float:
        return seconds([omicos, *arguments], folder)

    def export_newest() -> float:
        listed = subprocess.check_output([omicos, "figure", "list", "--json"], cwd=folder)
        run("figure", "export", json.loads(listed)["items"][0]["id"], "f.pdf", "--force")
        return (folder / "f.pdf").stat().st_size / 1e6

    run("exec", MANY)
    opening = statistics.median(open_gallery(omicos, folder) for _ in range(ROUNDS))
    search = min(run("figure", "list", "--query", "absent") for _ in range(ROUNDS))
    both: list[list[float]] = [[], []]
    for copies in (0, 1) * ROUNDS:
        plot = SCATTER.format(copies=copies, points=50_000)
        both[copies].append(run("exec", plot) + run("exec", "1"))
        if copies:
            export_newest()
    without, with_copies = map(statistics.median, both)
    print(f"a plot of 50,000 points and the next cell, without copies: {without * 1e3:.0f} ms")
    run("exec", SCATTER.format(copies=1, points=1_000_000))
    return [
        (f"gallery of {FIGURES:,} figures, to its first thumbnail", opening * 1e3, 100, "ms"),
        ("search of them all", search * 1e3, 200, "ms"),
        ("what copies add to a plot and the next cell", (with_copies - without) * 1e3, 50, "ms"),
        ("PDF of a million points", export_newest(), 2, "MB"),
    ]


def main() -> None:
    omicos = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "project")
        folder.mkdir()
        os.environ.update(XDG_STATE_HOME=f"{name}/state", XDG_CONFIG_HOME=f"{name}/config")
        os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
        try:
            rows = measure(omicos, folder)
        finally:
            subprocess.run([omicos, "stop", "--force"], cwd=folder, capture_output=True)
    for what, value, target, unit in rows:
        verdict = "met" if value <= target else "MISSED"
        print(f"{what}: {value:.1f} {unit} (target {target} {unit}) {verdict}")
    sys.exit(any(value > target for _, value, target, _ in rows))


if __name__ == "__main__":
    main()
