"""Times an import and an artifact against cp, sync and openssl, and a huge folder's Data pane.

Usage: imports.py OMICOS
"""

from __future__ import annotations

import json
import os
import select
import shutil
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from measure import seconds, under

LARGE_MIB, TINY_FILES, FILES, ROUNDS = 2000, 3000, 100_000, 3


def host_peak_mb(omicos: str, project: Path) -> float:
    status = subprocess.check_output([omicos, "status", "--json"], cwd=project)
    report = Path(f"/proc/{json.loads(status)['process']['pid']}/status").read_text()
    return int(report.split("VmHWM:")[1].split()[0]) / 1000


def time_copies(omicos: str, project: Path, mebibytes: int) -> tuple[float, float, float, float]:
    """The median seconds of the floor, an import and an artifact, and the host's peak memory."""
    source, copy = project / "raw/reads.bin", project / "reads.bin"
    source.parent.mkdir(exist_ok=True)
    block = os.urandom(1 << 20)
    with source.open("wb") as file:
        file.writelines(block for _ in range(mebibytes))
    os.sync()
    digest = subprocess.check_output(["openssl", "dgst", "-sha256", "-r", source], text=True)[:64]
    floor = f"cp --reflink=never {source} . && sync {copy} && openssl dgst -sha256 {copy}"
    commands = (
        ["sh", "-c", floor],
        [omicos, "data", "import", str(source), ".", "--sha256", digest],
        [omicos, "artifact", "save", "reads", str(source)],
    )
    times: tuple[list[float], ...] = ([], [], [])
    for _ in range(ROUNDS):
        for command, taken in zip(commands, times):
            # Each gets the last copy's pages, since new ones cost a virtual machine far more.
            copy.unlink(missing_ok=True)
            shutil.rmtree(project / "artifacts", ignore_errors=True)
            os.sync()
            taken.append(seconds(command, project))
    peak = host_peak_mb(omicos, project)
    seconds([omicos, "stop"], project)
    shutil.rmtree(source.parent)
    shutil.rmtree(project / "artifacts")
    bare, imported, saved = map(statistics.median, times)
    return bare, imported, saved, peak


def time_tiny(omicos: str, project: Path) -> float:
    """Milliseconds for each of many tiny files."""
    sources = [project / f"tiny/{i}.txt" for i in range(TINY_FILES)]
    (project / "tiny/copies").mkdir(parents=True)
    for source in sources:
        source.write_text(source.name)
    os.sync()
    took = seconds([omicos, "data", "import", *map(str, sources), "tiny/copies"], project)
    seconds([omicos, "stop"], project)
    shutil.rmtree(project / "tiny")
    return 1000 * took / TINY_FILES


def time_pane(omicos: str, project: Path) -> tuple[float, float, float]:
    """Milliseconds from a key to the first rows, to the last row, and to a search's match."""
    terminal, screen = os.openpty()
    termios.tcsetwinsize(screen, (36, 120))
    tui = subprocess.Popen(
        [omicos, "tui"], cwd=project, stdin=screen, stdout=screen, start_new_session=True
    )

    def press(keys: str, until: str) -> float:
        time.sleep(0.5)
        while select.select([terminal], [], [], 0)[0]:
            os.read(terminal, 1 << 16)
        start, shown = time.perf_counter(), b""
        os.write(terminal, keys.encode())
        while until.encode() not in shown:
            if not select.select([terminal], [], [], 20)[0]:
                raise SystemExit(f"the pane never showed {until}")
            shown += os.read(terminal, 1 << 16)
        return (time.perf_counter() - start) * 1000

    try:
        time.sleep(1)
        return press("2", "123 B"), press("G", "zzzz"), press("/nedle", "needle")
    finally:
        tui.terminate()
        tui.wait()
        seconds([omicos, "stop", "--force"], project)


def main() -> int:
    omicos = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as top:
        os.environ.update(HOME=top, TERM="xterm-256color")
        project = Path(top, "study")
        project.mkdir()
        *_, small_peak = time_copies(omicos, project, LARGE_MIB // 10)
        floor, ours, saved, peak = time_copies(omicos, project, LARGE_MIB)
        print(f"{LARGE_MIB} MiB: omicos {ours:.2f} s, cp + sync + openssl {floor:.2f} s")
        print(f"as an artifact: {saved:.2f} s")
        print(f"the host's peak: {peak:.0f} MB, and {small_peak:.0f} MB at a tenth of the size")
        print(f"{TINY_FILES:,} tiny files: {time_tiny(omicos, project):.1f} ms each")

        for i in range(FILES):
            (project / f"SRR{i:07d}_S1_L001_R1_001.fastq.gz").touch()
        (project / "SRR0050000_needle").touch()
        (project / "zzzz").touch()
        (project / "0_first").write_text("x" * 123)
        listing = min(seconds(["ls", "-l"], project) for _ in range(ROUNDS)) * 1000
        first, last, found = time_pane(omicos, project)
        print(f"{FILES:,} files: first screen {first:.0f} ms, ls -l {listing:.0f} ms")

    met = [
        under("import against the floor", ours / floor, 1.5, "×"),
        under("artifact against the floor", saved / floor, 1.5, "×"),
        under("memory at ten times the size", peak / small_peak, 1.25, "×"),
        under("first screen against ls -l", first / listing, 0.5, "×"),
        under("jump to the last file", last, 50, " ms"),
        under("fuzzy find, from opening it", found, 300, " ms"),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
