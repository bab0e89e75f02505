"""Times whole commands, and samples the memory of all that they start."""

from __future__ import annotations

import contextlib
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass
class Memory:
    """Peak resident megabytes: of the whole process tree, and of omicos's own processes."""

    total: float = 0
    own: float = 0


def seconds(command: Sequence[str], folder: Path, *, status: int = 0) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    took = time.perf_counter() - start
    if done.returncode != status:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr.decode()[-2000:]}")
    return took


def seconds_and_memory(command: Sequence[str], folder: Path) -> tuple[float, Memory]:
    """Sampling takes processor time, so this run's time is only a rough one."""
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    process = psutil.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet)
    peak = Memory()
    while process.poll() is None:
        total = own = 0
        with contextlib.suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                parent = member.parent()
                if parent and parent.cmdline() == member.cmdline():
                    continue  # between fork and exec, it shows its parent's memory
                resident = member.memory_info().rss
                total += resident
                own += resident * (Path(member.exe()).name == "omicos")
        peak = Memory(max(peak.total, total / 1e6), max(peak.own, own / 1e6))
        time.sleep(min(0.02, (time.perf_counter() - start) / 20))
    return time.perf_counter() - start, peak


def verdict(what: str, holds: bool) -> bool:
    print(f"{what}: {'ok' if holds else 'MISSED'}")
    return holds


def under(what: str, value: float, limit: float, unit: str = "") -> bool:
    return verdict(f"{what}: {value:.2f}{unit}, target under {limit:g}{unit}", value < limit)
