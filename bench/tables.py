"""Usage: tables.py OMICOS. Times the first screen of a 10 GB CSV, and passes over a real 400 MB.

The large file is 400 MB of rows, then a hole, then a last row. The first screen
reads none of the hole, so it costs what a full file would, with a warm cache.
"""

from __future__ import annotations

import fcntl
import os
import pty
import random
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import seconds, seconds_and_memory

RUNS = 9
BLOCKS, BLOCK_ROWS = 200, 20_000
TARGET_MS, TARGET_MB = 100, 50


def write_files(folder: Path) -> None:
    draw = random.Random(0).random
    block = "".join(
        f"GENE{row},{draw() * 1000},{draw() * 8 - 4},{draw()},{draw() ** 8},{draw() ** 4}\n"
        for row in range(BLOCK_ROWS)
    ).encode()
    for path in (folder / "huge" / "huge.csv", folder / "real.csv"):
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            file.write(b",baseMean,log2FoldChange,lfcSE,pvalue,padj\n")
            file.writelines([block] * BLOCKS)
            if path.stem == "huge":
                file.seek(10**10)
            file.write(b"LAST,1,99.5,1,1,1\n")


class Terminal:
    """omicos at 120x36, on a terminal that answers no queries."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.fd, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", 36, 120, 0, 0))
        self.since = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=folder, stdin=inner, stdout=inner, stderr=inner, start_new_session=True
        )
        os.close(inner)

    def until(self, text: str, keys: str = "") -> float:
        """Seconds from the keys, or else from the start, until the text is drawn."""
        if keys:
            self.since = time.perf_counter()
            os.write(self.fd, keys.encode())
        seen = b""
        while text.encode() not in seen:
            if not select.select([self.fd], [], [], 60)[0]:
                raise SystemExit(f"never saw {text}: {seen[-2000:]!r}")
            seen += os.read(self.fd, 1 << 16)
        return time.perf_counter() - self.since

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def terminal(command: list[str], folder: Path) -> Iterator[Terminal]:
    opened = Terminal(command, folder)
    try:
        yield opened
    finally:
        opened.process.kill()
        opened.process.wait()
        os.close(opened.fd)


def report(name: str, trial: Callable[[], tuple[float, float]], *, judged: bool = True) -> bool:
    times, sizes = zip(*(trial() for _ in range(RUNS)))
    took, size = statistics.median(times) * 1000, max(sizes)
    met: bool = took <= TARGET_MS and size <= TARGET_MB
    verdict = f"target {TARGET_MS} ms, {TARGET_MB} MB: {'met' if met else 'MISSED'}"
    print(f"{name:32}{took:7.0f} ms{size:6.0f} MB   {verdict if judged else ''}".rstrip())
    return met


def first_screens(omicos: str, folder: Path) -> bool:
    def command(*words: str) -> Callable[[], tuple[float, float]]:
        return lambda: (seconds(words, folder), seconds_and_memory(words, folder)[1].total)

    def view() -> tuple[float, float]:
        with terminal([omicos, "data", "view", "huge.csv"], folder) as screen:
            return screen.until("GENE20"), screen.peak_megabytes()

    def data_pane() -> tuple[float, float]:
        with terminal([omicos, "tui"], folder) as screen:
            screen.until("Notebook")
            return screen.until("GENE20", "2"), screen.peak_megabytes()

    print(f"First screen of 10 GB: median time and highest peak of {RUNS} runs")
    pandas = "import pandas; print(pandas.read_csv('huge.csv', nrows=40))"
    report("pandas.read_csv(nrows=40)", command(sys.executable, "-c", pandas), judged=False)
    try:
        return all(
            [
                report("omicos data head", command(omicos, "data", "head", "huge.csv", "-n", "40")),
                report("omicos data view", view),
                report("Data pane, from its key", data_pane),
            ]
        )
    finally:
        seconds([omicos, "stop"], folder)


def passes(omicos: str, folder: Path) -> None:
    print(f"\nOne pass over {BLOCKS * BLOCK_ROWS:,} rows, once")
    pandas = "import pandas; pandas.read_csv('real.csv').sort_values('log2FoldChange')"
    took, memory = seconds_and_memory([sys.executable, "-c", pandas], folder)
    print(f"{'pandas read and sort':32}{took * 1000:7.0f} ms{memory.total:6.0f} MB")
    for name, keys, sign in [
        ("go to the end", "G", "LAST"),
        ("search", "/last\r", "LAST"),
        ("summary", "lli", "median"),
        ("sort", "llS", "LAST"),
    ]:
        with terminal([omicos, "data", "view", "real.csv"], folder) as screen:
            screen.until("GENE20")
            took = screen.until(sign, keys)
            print(f"{'omicos ' + name:32}{took * 1000:7.0f} ms{screen.peak_megabytes():6.0f} MB")


def main() -> int:
    omicos = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ.update(TERM="xterm-256color", XDG_STATE_HOME=scratch, XDG_CONFIG_HOME=scratch)
        write_files(folder)
        met = first_screens(omicos, folder / "huge")
        passes(omicos, folder)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
