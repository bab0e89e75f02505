"""Times work on notebooks and kernels at the usual size and at ten times it.

Usage: scale.py OMICOS

Ten times the work may take twelve times as long.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import seconds, verdict
from notebooks import notebook

ROUNDS = 3
Command = Callable[[int], list[str]]


def main(omicos: str, folder: Path) -> bool:
    def written(kind: str, cells: list[str]) -> str:
        (folder / "n.ipynb").write_text(json.dumps(notebook(kind, cells)))
        return "n.ipynb"

    def running(kind: str, cells: Callable[[int], list[str]]) -> Command:
        return lambda size: ["run", written(kind, cells(size)), "out.ipynb"]

    def after_run(*arguments: str) -> Command:
        def command(size: int) -> list[str]:
            cells = [f"print('line\\n' * 20, {i})" for i in range(size)]
            seconds([omicos, "run", written("py", cells), "out.ipynb"], folder)
            return list(arguments)

        return command

    def listing(language: str, code: str) -> Command:
        def command(size: int) -> list[str]:
            seconds([omicos, "exec", "--language", language, code.format(size)], folder)
            return ["call", "omicos_science_context", json.dumps({"language": language})]

        return command

    display = "from IPython.display import display\nfor i in range({}): display(i, display_id=True)"
    alternate = "import sys\nfor i in range({}): print(i); print(i, file=sys.stderr)"
    redraw = "for i in range({}): print(f'\\r{{i}} reads', end='', flush=True)"
    wide = "import numpy, pandas; genes = pandas.DataFrame(numpy.zeros((100, {})))"
    barcodes = "cells <- data.frame(barcode = paste0('AAAC', 1:{}), x = 0)"
    cases: list[tuple[str, int, Command]] = [
        ("Python cells", 500, running("py", lambda n: [f"x{i} = {i}; x{i}" for i in range(n)])),
        ("R cells", 300, running("R", lambda n: [f"x{i} <- {i}; x{i}" for i in range(n)])),
        ("lines from R", 20_000, running("R", lambda n: [f"for (i in 1:{n}) cat(i, '\\n')"])),
        ("displays with IDs", 2_000, running("py", lambda n: [display.format(n)])),
        ("changes of stream", 2_000, running("py", lambda n: [alternate.format(n)])),
        ("redraws of a line", 50_000, running("py", lambda n: [redraw.format(n)])),
        ("cells shown", 300, after_run("show", "out.ipynb")),
        ("cells exported", 300, after_run("export", "out.ipynb", "out.html")),
        ("columns in a listed frame", 6_000, listing("python", wide)),
        ("barcodes in a listed R frame", 300_000, listing("r", barcodes)),
    ]
    held = True
    try:
        for what, size, command in cases:
            times = []
            for arguments in map(command, (size, 10 * size)):
                times.append(median(seconds([omicos, *arguments], folder) for _ in range(ROUNDS)))
            usual, tenfold = times
            line = f"{size:>8,} {what:<30} {usual:6.3f} s; ten times as many {tenfold:6.3f} s"
            held &= verdict(line, tenfold <= 12 * usual)
    finally:
        seconds([omicos, "stop", "--force"], folder)
    return held


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ.update(XDG_STATE_HOME=temporary, XDG_CONFIG_HOME=temporary)
        project = Path(temporary, "project")
        project.mkdir()
        (project / "omicos.toml").touch()
        sys.exit(not main(str(Path(sys.argv[1]).resolve()), project))
