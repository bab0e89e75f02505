"""Runs omicos, papermill, jupyter execute and the bare interpreter side by side.

Usage: headless.py OMICOS [CASE...]

Each round runs every program once, so that a noisy moment hits them alike.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import notebooks
from measure import Memory, seconds, seconds_and_memory, under

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "5"))
# A peer that takes longer than this runs once.
SLOW = 15
# How many times faster than the faster peer omicos must be.
TIMES_FASTER = {
    "hello": 6,
    "cells500": 10,
    "lines1m": 10,
    "flush20k": 25,
    "rhello": 6,
    "rcells200": 12,
}
PEERS = ("jupyter", "papermill")


def verdict(holds: bool) -> str:
    return "ok" if holds else "MISSED"


def commands(omicos: str, case: str) -> dict[str, list[str]]:
    kind, source = notebooks.CASES[case][0], f"{case}.ipynb"
    return {
        "floor": ["python3" if kind == "py" else "Rscript", f"{case}_floor.{kind}"],
        "omicos": [omicos, "run", source, "omicos.ipynb"],
        "jupyter": ["jupyter", "execute", source, "--output", "jupyter.ipynb"],
        "papermill": ["papermill", source, "papermill.ipynb"],
    }


def kept(path: Path) -> tuple[str, int]:
    """A notebook's stream text and number of figures."""
    outputs = [o for cell in json.loads(path.read_text())["cells"] for o in cell["outputs"]]
    text = "".join("".join(o["text"]) for o in outputs if o.get("name") == "stdout")
    return text, sum("image/png" in o.get("data", {}) for o in outputs)


def compare(omicos: str, case: str, folder: Path) -> tuple[bool, dict[str, Memory]]:
    programs = commands(omicos, case)
    warm_up = {name: seconds_and_memory(command, folder) for name, command in programs.items()}
    times: dict[str, list[float]] = {name: [] for name in programs}
    # Where the user's own code takes most of the time, ours is a small difference of large ones.
    for number in range(ROUNDS if case in TIMES_FASTER else 3 * ROUNDS):
        for name, command in programs.items():
            if number == 0 or warm_up[name][0] < SLOW:
                times[name].append(seconds(command, folder))
    if kept(folder / "omicos.ipynb") != kept(folder / "jupyter.ipynb"):
        raise SystemExit(f"{case}: omicos and jupyter execute kept different outputs")

    took = {name: median(values) for name, values in times.items()}
    peer = min(took[name] for name in PEERS)
    if case in TIMES_FASTER:
        holds = peer / took["omicos"] >= TIMES_FASTER[case]
        result = f"{peer / took['omicos']:.1f}x faster (target {TIMES_FASTER[case]}x)"
    else:
        share = (took["omicos"] - took["floor"]) / (peer - took["floor"])
        holds, result = share <= 0.25, f"{share:.0%} of the peer's overhead (target 25%)"
    columns = "".join(f"{value:10.3f}" for value in took.values())
    print(f"{case:10}{columns}  {result}: {verdict(holds)}", flush=True)
    return holds, {name: memory for name, (_, memory) in warm_up.items()}


def commands_are_quick(omicos: str, folder: Path) -> bool:
    project = folder / "project"
    project.mkdir()

    def milliseconds(*arguments: str) -> float:
        return 1000 * median(seconds([omicos, *arguments], project) for _ in range(50))

    try:
        version = under("omicos --version", milliseconds("--version"), 10, "ms")
        return under("omicos exec 1, warm", milliseconds("exec", "1"), 25, "ms") and version
    finally:
        seconds([omicos, "stop", "--force"], project)


def write_notebook(path: Path, sources: list[str]) -> None:
    content = json.loads(json.dumps(notebooks.notebook("py", sources)))
    content["cells"][0]["metadata"]["tags"] = ["parameters"]
    path.write_text(json.dumps(content))


def faster(name: str, ours: float, other: str, theirs: float, target: int) -> bool:
    holds = theirs / ours >= target
    print(
        f"{name:32}{ours:8.2f} s; {other} {theirs:.2f} s; "
        f"{theirs / ours:.1f}x faster (target {target}x): {verdict(holds)}"
    )
    return holds


def sweep_is_quick(omicos: str, folder: Path) -> bool:
    write_notebook(folder / "sweep.ipynb", ["sample = 'a'", "print(sample, sum(range(1000)))"])
    names = "".join(f"s{number}\n" for number in range(50))
    (folder / "names").write_text(names)
    (folder / "samples.csv").write_text("sample\n" + names)
    each = [omicos, "run", "sweep.ipynb", "{sample}.ipynb", "--each", "samples.csv", "-j", "2"]
    papermill = ["papermill", "sweep.ipynb", "@.ipynb", "-p", "sample", "@"]
    theirs = seconds(["xargs", "-a", "names", "-P", "2", "-I", "@", *papermill], folder)
    return faster("50 runs, 2 at a time", seconds(each, folder), "papermill", theirs, 5)


def resume_is_quick(omicos: str, folder: Path) -> bool:
    """Six cells compute for ten seconds each, and the last fails until a file appears."""
    work = "end = time.time() + 10\nwhile time.time() < end: np.linalg.svd(np.eye(200))\n"
    setup = "import os, time, numpy as np\nrng = np.random.default_rng(0); parts = []"
    cells = [setup, *[work + "parts.append(rng.normal(size=2_000_000)); print(parts[-1][0])"] * 6]
    last = "assert os.path.exists('fixed'); print(sum(p.sum() for p in parts), rng.random())"
    write_notebook(folder / "long.ipynb", [*cells, last])
    run = [omicos, "run", "long.ipynb", "--checkpoint-dir", "checkpoints"]
    failing = seconds([*run, "--checkpoint"], folder, status=1)
    (folder / "fixed").touch()
    resumed, rerun = seconds([*run, "--resume"], folder), seconds([*run, "rerun.ipynb"], folder)
    if kept(folder / "long.out.ipynb") != kept(folder / "rerun.ipynb"):
        raise SystemExit("the resumed run and the rerun have different outputs")
    print(f"{'the same run with --checkpoint':32}{failing:8.2f} s")
    return faster("--resume after a minute's work", resumed, "a rerun", rerun, 10)


def main() -> None:
    omicos, chosen = str(Path(sys.argv[1]).resolve()), sys.argv[2:]
    for distorting in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(distorting, None)
    others: dict[str, Callable[[str, Path], bool]] = {
        "commands": commands_are_quick,
        "sweep": sweep_is_quick,
        "resume": resume_is_quick,
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ.update(XDG_STATE_HOME=temporary, XDG_CONFIG_HOME=temporary)
        notebooks.write_all(folder)
        header = "".join(f"{name:>10}" for name in commands(omicos, "hello"))
        print(f"{'seconds':10}{header}")
        cases = [case for case in notebooks.CASES if case in chosen or not chosen]
        results = {case: compare(omicos, case, folder) for case in cases}

        print(f"\n{'peak MB':10}{header}  omicos's own processes")
        for case, (_, memory) in results.items():
            columns = "".join(f"{peak.total:10.0f}" for peak in memory.values())
            print(f"{case:10}{columns}{memory['omicos'].own:10.0f}")
        print()
        held = [holds for holds, _ in results.values()]
        if "hello" in results:
            own = results["hello"][1]["omicos"].own
            held.append(under("omicos's own memory on hello", own, 40, "MB"))
        held += [
            run(omicos, folder) for name, run in others.items() if name in chosen or not chosen
        ]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
