"""Times lists, searches and the host's start with 100,000 receipts and 10,000 records.

Each time is a whole command's, less that of `omicos status`, which only starts and connects.

Usage: research.py OMICOS
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import seconds, under

RECEIPTS, RECORDS, ROUNDS = 100_000, 10_000, 9
LIST_MS, SEARCH_MS, START_MS = 20, 200, 50

LISTS = ("history", "plan list", "dossier list", "memory list", "method list", "approvals")
SEARCHES = {
    "search leiden": "leiden",
    "search RUN_17_": "run_17_",
    "search 第17次": "第17次",
    "search no-such-words": "Nothing found",
    "search environment": "Nothing found",  # a key of every receipt, and in no text
    "search Ångström": "Nothing found",
    "history --query run_17_": "succeeded",
    "history --state failed": "No executions",
    "plan list --state approved": "None found",
    "memory context": "Clusters",
}


def milliseconds(command: list[str], folder: Path, status: int = 0) -> float:
    return statistics.median(seconds(command, folder, status=status) for _ in range(ROUNDS)) * 1000


def start_ms(omicos: str, project: Path) -> float:
    times = []
    for _ in range(ROUNDS):
        subprocess.run([omicos, "stop"], cwd=project, capture_output=True, check=False)
        times.append(seconds([omicos, "method", "list"], project))
    return statistics.median(times) * 1000


def main() -> int:
    omicos = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as top:
        empty, full = Path(top, "empty"), Path(top, "full")
        for project, sizes in ((empty, (0, 0)), (full, (RECEIPTS, RECORDS))):
            project.mkdir()
            fill = ["go", "run", "./bench/ledger", str(project), *map(str, sizes)]
            subprocess.run(fill, cwd=Path(__file__).parent.parent, check=True)
        os.environ.update(HOME=top, XDG_STATE_HOME=top, XDG_CONFIG_HOME=top)
        try:
            slower = start_ms(omicos, full) - start_ms(omicos, empty)
            met = [under("the host's start, beyond an empty project's", slower, START_MS)]
            floor = milliseconds([omicos, "status"], full)
            (ledger,) = full.rglob("ledger.db")
            grep = milliseconds(["grep", "-ci", "no-such-words", str(ledger)], full, status=1)
            print(f"omicos status: {floor:.0f} ms")
            print(
                f"grep -i through the ledger's {ledger.stat().st_size / 1e6:.0f} MB: {grep:.0f} ms"
            )
            for words in (*LISTS, *SEARCHES):
                command = [omicos, *words.split()]
                printed = subprocess.check_output(command, cwd=full, text=True)
                if SEARCHES.get(words, "") not in printed:
                    raise SystemExit(f"{words} printed:\n{printed}")
                most = LIST_MS if words in LISTS else SEARCH_MS
                met.append(under(words, milliseconds(command, full) - floor, most))
        finally:
            for project in (empty, full):
                subprocess.run([omicos, "stop"], cwd=project, capture_output=True, check=False)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
