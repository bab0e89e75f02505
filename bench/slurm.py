"""A fan-out over 1,000 samples on a real Slurm: what it asks of the controller, and the pane.

Usage, as root: python3 bench/slurm.py OMICOS
"""

from __future__ import annotations

import fcntl
import os
import pty
import select
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

SAMPLES = 1000
KEYS = 300
RIG = Path(__file__).resolve().parent.parent / "scripts" / "rigs" / "slurm"
PIPELINE = """
[[steps]]
id = "each"
each = "samples.csv"
shell = 'echo "$sample"; sleep 1'
resources = { memory = "100M" }
"""


class Screen:
    """omicos tui on a terminal of 120 by 40."""

    def __init__(self, omicos: str) -> None:
        self.descriptor, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.process = subprocess.Popen([omicos, "tui"], stdin=far, stdout=far, stderr=far)
        os.close(far)

    def press(self, keys: str, until: str) -> float:
        """Milliseconds from the keys until a text has been sent."""
        while select.select([self.descriptor], [], [], 0.02)[0]:
            os.read(self.descriptor, 1 << 16)
        start, sent = time.perf_counter(), b""
        os.write(self.descriptor, keys.encode())
        while until.encode() not in sent:
            if time.perf_counter() > start + 20:
                raise SystemExit(f"never saw {until!r} after {keys!r}, only {sent[:2000]!r}")
            if select.select([self.descriptor], [], [], 1)[0]:
                sent += os.read(self.descriptor, 1 << 16)
        return 1000 * (time.perf_counter() - start)

    def walk(self) -> float:
        """The 99th percentile of moving down through the samples."""
        self.press("g", "")
        time.sleep(0.5)
        return statistics.quantiles([self.press("j", f"s{i:04}") for i in range(KEYS)], n=100)[98]


def measure(omicos: str, folder: Path) -> list[tuple[str, float, float | None]]:
    for program in ("sbatch", "squeue"):
        counter = folder / "bin" / program
        counter.write_text(f'#!/bin/sh\necho >>"$0.calls"\nexec {shutil.which(program)} "$@"\n')
        counter.chmod(0o755)
    os.environ["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"

    def calls(program: str) -> int:
        return len((folder / "bin" / f"{program}.calls").read_text())

    Path("samples.csv").write_text("sample\n" + "".join(f"s{i:04}\n" for i in range(SAMPLES)))
    Path("p.toml").write_text(PIPELINE)
    start = time.perf_counter()
    subprocess.run([omicos, "pipeline", "run", "p.toml", "-d"], check=True, capture_output=True)
    screen = Screen(omicos)
    try:
        time.sleep(2)
        screen.press("3", "running")
        screen.press("\r", "samples")
        screen.press("\r", "s0003")
        busy = screen.walk()
        time.sleep(max(0, start + 60 - time.perf_counter()))
        polls = calls("squeue")
        subprocess.run([omicos, "pipeline", "cancel"], check=True, capture_output=True)
        time.sleep(15)
        idle = screen.walk()
    finally:
        screen.process.terminate()
        subprocess.run([omicos, "stop", "--force"], capture_output=True)
    return [
        ("sbatch calls", calls("sbatch"), 1),
        ("squeue calls in the first minute", polls, 40),
        ("next sample while tasks run, p99 ms", busy, 33),
        ("next sample with nothing running (the floor), p99 ms", idle, None),
    ]


def main() -> int:
    omicos = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory(prefix="omicos-bench-", dir="/tmp") as name:
        folder = Path(name)
        for part in ("bin", "home", "study"):
            (folder / part).mkdir()
        os.environ.update(
            HOME=f"{name}/home", SLURM_CONF=f"{name}/rig/slurm.conf", TERM="xterm-256color"
        )
        os.chdir(folder / "study")
        subprocess.run([RIG, "up", folder / "rig"], check=True, stdout=subprocess.DEVNULL)
        try:
            results = measure(omicos, folder)
        finally:
            subprocess.run([RIG, "down", folder / "rig"])
    for what, value, most in results:
        verdict = "" if most is None else f"at most {most}: {'met' if value <= most else 'MISSED'}"
        print(f"{what:54}{value:6.0f}  {verdict}")
    return any(most is not None and value > most for _, value, most in results)


if __name__ == "__main__":
    sys.exit(main())
