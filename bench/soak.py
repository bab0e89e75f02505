"""Keeps one host under a paced, mixed load, and checks that what it holds stays flat.

Usage: soak.py OMICOS    (SOAK_MINUTES sets the length; the default is 1)

One Python kernel, one workbench and one MCP client stay throughout; all else comes and goes.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import psutil
from agents import Wire
from measure import verdict
from notebooks import notebook

SECONDS = 60 * float(os.environ.get("SOAK_MINUTES", "1"))
PAUSE = float(os.environ.get("SOAK_PAUSE", "0.5"))
ROWS = 20
PLOT = "import matplotlib.pyplot as plt\nplt.plot([0, {n}, 2]);"
PIPELINE = """inputs = ["seed.txt"]
[[steps]]
id = "double"
code = "_ = open('double.txt', 'w').write(2 * open('seed.txt').read())"
outputs = ["double.txt"]
"""


@dataclass
class Sample:
    """Megabytes are those of the heap and stacks, not of the mapped binary and ledger."""

    host_mb: float
    host_files: float
    host_threads: float
    supervisor_mb: float
    supervisor_files: float
    supervisor_threads: float
    workbench_mb: float
    processes: float
    private_mb: float


def own_megabytes(process: psutil.Process) -> float:
    memory = process.memory_info()
    return float(memory.rss - getattr(memory, "shared", 0)) / 1e6


class Workbench:
    """A workbench on a terminal that is always read."""

    def __init__(self, omicos: str, file: str) -> None:
        self.terminal, theirs = pty.openpty()
        termios.tcsetwinsize(self.terminal, (30, 100))
        self.process = psutil.Popen(
            [omicos, "tui", file], stdin=theirs, stdout=theirs, stderr=theirs
        )
        os.close(theirs)
        self.screen = b""
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        self.wait_for(file)

    def read(self) -> None:
        with contextlib.suppress(OSError):
            while select.select([self.terminal], [], [])[0]:
                if not (more := os.read(self.terminal, 1 << 16)):
                    return
                self.screen = self.screen[-(1 << 16) :] + more

    def wait_for(self, text: str) -> None:
        deadline = time.monotonic() + 120
        while text.encode() not in self.screen:
            if time.monotonic() > deadline:
                raise SystemExit(f"the workbench never showed {text!r}: {self.screen[-2000:]!r}")
            time.sleep(0.05)

    def press(self, keys: str) -> None:
        for key in keys:
            os.write(self.terminal, key.encode())
            time.sleep(0.2)

    def drop(self) -> None:
        """As when its connection is lost."""
        self.process.kill()
        self.process.wait()
        self.reader.join()
        os.close(self.terminal)


class Load:
    def __init__(self, omicos: str) -> None:
        self.omicos, self.n = omicos, 0
        cells = [f"x{i} = {i}\nprint(x{i})" for i in range(30)]
        for name in ("kept", "visited"):
            Path(f"{name}.ipynb").write_text(json.dumps(notebook("py", cells)))
        Path("once.ipynb").write_text(json.dumps(notebook("py", cells[:2])))
        Path("double.toml").write_text(PIPELINE)
        Path("data").mkdir()
        kernel = psutil.Process(int(self.run("exec", "import os; os.getpid()")))
        self.supervisor, self.host = kernel.parents()[:2]
        self.workbench = Workbench(omicos, "kept.ipynb")
        self.agent = Wire(omicos)

    def run(self, *arguments: str, status: int = 0) -> str:
        command = [self.omicos, *arguments]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode != status:
            raise SystemExit(f"{command} failed: {done.stdout[-1000:]} {done.stderr[-1000:]}")
        return done.stdout

    def call(self, tool: str, **arguments: Any) -> Any:
        return json.loads(self.run("call", tool, json.dumps(arguments)))

    def python(self, code: str, status: int = 0) -> None:
        self.run("exec", "--kernel", "python", code, status=status)

    def code(self) -> None:
        self.python(f"y = {self.n}\nfor i in range(500): print(i, y)")
        self.python("1 / 0", status=1)
        self.run("exec", "--language", "r", f"summary(rnorm({self.n + 2}))")

    def figure(self) -> None:
        self.python(PLOT.format(n=self.n))
        self.run("figure", "list")

    def edit_and_run(self) -> None:
        seen = self.call("omicos_notebook_state", id="kept.ipynb")
        cells = [{"id": "c0", "kind": "code", "source": f"print({self.n})"}]
        edit = {"id": seen["id"], "title": seen["title"], "cells_json": json.dumps(cells)}
        saved = self.call(
            "omicos_notebook_update", action="save", patch=True, revision=seen["revision"], **edit
        )
        cell = {"id": seen["id"], "cell_id": "c0", "operation_id": f"soak-{self.n}"}
        self.call("omicos_notebook_run", revision=saved["revision"], **cell)

    def pipeline(self) -> None:
        Path("seed.txt").write_text(str(self.n))
        self.run("pipeline", "run", "double.toml")
        self.run("why", "double.txt")

    def data_import(self) -> None:
        Path("../counts.csv").write_text(f"gene,count\nCD4,{self.n}\n" * 5000)
        self.run("data", "import", "../counts.csv", "data")
        Path("data/counts.csv").unlink()

    def headless(self) -> None:
        self.run("run", "once.ipynb")

    def agents(self) -> None:
        visitor = Wire(self.omicos)
        for agent in (self.agent, visitor):
            for tool in ("omicos_science_context", "omicos_execution_history"):
                agent.ask("tools/call", name=tool, arguments={})
        visitor.server.communicate()

    def visit(self) -> None:
        visitor = Workbench(self.omicos, "visited.ipynb")
        visitor.wait_for("x0")
        visitor.press("\x12\x122356")
        visitor.drop()
        self.workbench.press("351")

    def restart(self) -> None:
        self.run("stop", "--kernel", "r")
        self.run("exec", "--kernel", "visited.ipynb", "import os; os._exit(1)", status=1)

    def steps(self) -> Iterator[None]:
        every_round = [self.code, self.edit_and_run, self.agents, self.data_import]
        in_turn = [self.figure, self.pipeline, self.visit, self.headless, self.restart]
        for self.n, heavy in enumerate(itertools.cycle(in_turn)):
            for step in (*every_round, heavy):
                step()
                yield

    def sample(self) -> Sample:
        held = [
            (own_megabytes(p), p.num_fds(), p.num_threads()) for p in (self.host, self.supervisor)
        ]
        size = 0
        for path in Path(".omicos-lab").rglob("*"):
            with contextlib.suppress(FileNotFoundError):
                size += 512 * path.lstat().st_blocks
        family = len(self.host.children(recursive=True))
        return Sample(*held[0], *held[1], own_megabytes(self.workbench.process), family, size / 1e6)

    def close(self) -> None:
        self.workbench.drop()
        self.agent.server.communicate()


def soak(load: Load) -> list[Sample]:
    print("minute  round   host: MB files threads   supervisor: MB files threads   ", end="")
    print("workbench MB  processes  private MB")
    row = (
        "{:6.1f} {:6d} {:10.1f} {:5.0f} {:7.0f} {:16.1f} {:5.0f} {:7.0f} {:14.1f} {:10.0f} {:11.1f}"
    )
    start, samples, rows = time.monotonic(), [], 0
    for _ in load.steps():
        time.sleep(PAUSE)
        samples.append(load.sample())
        if (passed := time.monotonic() - start) > rows * SECONDS / ROWS:
            rows += 1
            print(row.format(passed / 60, load.n, *astuple(samples[-1])), flush=True)
        if passed > SECONDS:
            break
    return samples


def flat(samples: list[Sample]) -> bool:
    """Compares the medians of the second quarter, when all has been used once, and of the last."""
    quarter, results = len(samples) // 4, []
    for name in Sample.__dataclass_fields__:
        values = [getattr(sample, name) for sample in samples]
        early, late = map(statistics.median, (values[quarter : 2 * quarter], values[-quarter:]))
        change = f"{name.replace('_', ' ')}: {early:.1f} then {late:.1f}"
        if name == "private_mb":
            print(change, "(the history of the work)")
        else:
            results.append(verdict(change, late <= 1.25 * early + 5))
    return all(results)


def main(omicos: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_STATE_HOME=scratch, XDG_CONFIG_HOME=scratch, TERM="xterm-256color")
        Path(scratch, "study").mkdir()
        os.chdir(Path(scratch, "study"))
        try:
            with contextlib.closing(Load(omicos)) as load:
                samples = soak(load)
                load.run("check")
        finally:
            subprocess.run([omicos, "stop", "--force"], capture_output=True)
    return flat(samples)


if __name__ == "__main__":
    sys.exit(not main(str(Path(sys.argv[1]).resolve())))
