"""Times creating a scanpy environment beside the bare installers, and its check at a start.

Usage: environments.py OMICOS. pip is slow, so it installs only pandas, and only once.
The wheels are fetched once, so that the network is in no figure.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import seconds, under

TEST_ENV = Path(os.environ.get("OMICOS_TEST_ENV", Path.home() / ".cache/omicos-test"))
PYTHON = str(TEST_ENV / "h5py/bin/python")
UV = TEST_ENV / "uv/bin/uv"


def fetch_wheels(folder: Path) -> None:
    wheels = TEST_ENV / "scanpy-wheels"
    if not (wheels / "complete").exists():
        download = ["pip", "download", "-q", "--only-binary=:all:", "-d", str(wheels), "scanpy"]
        subprocess.run([PYTHON, "-m", *download], check=True)
        (wheels / "complete").touch()
    shutil.copytree(wheels, folder / "wheels")


def bare(installer: str, package: str, folder: Path) -> float:
    """The same job without omicos: no cache, and compiled modules."""
    python = str(folder / installer / "bin/python")
    install = [PYTHON, "-m", "pip", "--python", python, "install", "--no-cache-dir"]
    if installer == "uv":
        install = [str(UV), "pip", "install", "-p", python, "--no-cache", "--compile-bytecode"]
    took = seconds([PYTHON, "-m", "venv", "--without-pip", installer], folder)
    return took + seconds([*install, "--no-index", "--find-links", "wheels", package], folder)


def in_turn(installer: str, package: str, create: list[str], folder: Path) -> tuple[float, float]:
    """Each starts on a clean disk, or its syncs would pay for the other's writes."""
    shutil.rmtree(folder / installer, ignore_errors=True)
    os.sync()
    floor = bare(installer, package, folder)
    os.sync()
    return floor, seconds([*create, package], folder)


def check_cost(omicos: str, folder: Path) -> float:
    """--python names the same interpreter, and skips the check."""
    state = json.loads(subprocess.check_output([omicos, "env", "--json"], cwd=folder))
    (folder / "one.py").write_text("# %%\n1\n")
    run = [omicos, "run", "one.py", "out.ipynb"]
    unchecked = [*run, "--python", state["python"]["next"]]
    return statistics.median(seconds(run, folder) - seconds(unchecked, folder) for _ in range(15))


def main(omicos: str) -> int:
    met = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "study")
        fetch_wheels(folder)
        os.environ.update(XDG_STATE_HOME=f"{scratch}/state", XDG_CONFIG_HOME=f"{scratch}/config")
        create = [omicos, "env", "create", "-y", "--use", "--python", PYTHON, "--wheels", "wheels"]
        try:
            for installer, package, rounds in (("pip", "pandas", 1), ("uv", "scanpy", 3)):
                os.environ["PATH"] = "/usr/bin:/bin" + (f":{UV.parent}" * (installer == "uv"))
                turns = [in_turn(installer, package, create, folder) for _ in range(rounds)]
                floor, ours = map(min, zip(*turns))
                what = f"create {package} ({ours:.1f} s) over bare {installer} ({floor:.1f} s)"
                met.append(under(what, ours / floor, 1.2))
            met.append(under("ms added to a start", 1000 * check_cost(omicos, folder), 100))
        finally:
            subprocess.run([omicos, "stop", "--force"], cwd=folder, capture_output=True)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(os.path.abspath(sys.argv[1])))
