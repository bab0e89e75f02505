"""Times a large notebook, checkpoints and a reproducible cell, each beside a peer or a floor.

Usage: files.py OMICOS
"""

from __future__ import annotations

import base64
import json
import random
import sys
import tempfile
from pathlib import Path

from measure import seconds, seconds_and_memory
from notebooks import notebook

FIGURES = 100
SMALL_FILES = 20_000
NBFORMAT = "import nbformat; nbformat.write(nbformat.read('big.ipynb', 4), 'peer.ipynb')"


def large_notebook(omicos: str, folder: Path) -> None:
    content = json.loads(json.dumps(notebook("py", ["plot()"] * FIGURES)))
    for cell in content["cells"]:
        figure = {"image/png": base64.b64encode(random.randbytes(750_000)).decode()}
        cell["outputs"] = [{"output_type": "display_data", "data": figure, "metadata": {}}]
    (folder / "big.ipynb").write_text(json.dumps(content, indent=1))
    for what, command in {
        "open and save, omicos": [omicos, "export", "big.ipynb", "copy.ipynb"],
        "open and save, nbformat": [sys.executable, "-c", NBFORMAT],
        "as HTML, omicos": [omicos, "export", "big.ipynb", "big.html"],
    }.items():
        took, memory = seconds_and_memory(command, folder)
        print(f"{FIGURES} MB notebook, {what:<24}{took:5.2f} s {memory.total:5.0f} MB")


def checkpoints(omicos: str, folder: Path) -> None:
    (folder / "many").mkdir()
    for i in range(SMALL_FILES):
        (folder / "many" / str(i)).write_text("x" * 200)
    for what, code in {
        "import scanpy": "import scanpy",
        f"read {SMALL_FILES:,} files": f"for i in range({SMALL_FILES}): open(f'many/{{i}}').read()",
    }.items():
        (folder / "n.ipynb").write_text(json.dumps(notebook("py", [code])))
        run = [omicos, "run", "n.ipynb"]
        plain = min(seconds(run, folder) for _ in range(2))
        observed = seconds([*run, "--checkpoint", "--checkpoint-dir", "kept"], folder)
        print(f"{what:<18} omicos run {plain:5.2f} s, with --checkpoint {observed:5.2f} s")


def reproducible_cell(omicos: str, folder: Path) -> None:
    (folder / "a.py").write_text("import random; print(random.random())")
    try:
        seconds([omicos, "cell", "init", "bench"], folder)
        took = min(seconds([omicos, "cell", "run", "a.py"], folder) for _ in range(3))
    finally:
        seconds([omicos, "stop"], folder)
    floor = seconds([sys.executable, "a.py"], folder)
    print(f"a reproducible cell, with its lock and commit {took:5.2f} s; python {floor:5.2f} s")


if __name__ == "__main__":
    for case in (large_notebook, checkpoints, reproducible_cell):
        with tempfile.TemporaryDirectory() as name:
            case(str(Path(sys.argv[1]).resolve()), Path(name))
