"""Runs the same chain of one-line Python steps, and the same fan-out, in omicos and in Snakemake.

Usage: pipelines.py OMICOS

Every omicos command starts its own host, as the first of a day does.
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import seconds

STEPS, SAMPLES = 50, 200
ROUNDS = int(os.environ.get("BENCH_ROUNDS", "3"))
ENVIRONMENTS = Path(os.environ.get("OMICOS_TEST_ENV", Path.home() / ".cache/omicos-test"))
SNAKEMAKE = [str(ENVIRONMENTS / "snakemake/bin/snakemake"), "--cores", "1", "--quiet", "all"]


def write_chain(folder: Path, inputs: list[str]) -> None:
    """Each step adds 1 to the number in the file before."""
    folder.mkdir()
    (folder / "0.txt").write_text("0")
    toml = f"inputs = {['0.txt', *inputs]}\n"
    rules = f"rule all:\n    input: '{STEPS}.txt'\n"
    for i in range(1, STEPS + 1):
        code = f"_ = open('{i}.txt', 'w').write(str(int(open('{i - 1}.txt').read()) + 1))"
        toml += f"[[steps]]\nid = 's{i}'\ncode = \"{code}\"\noutputs = ['{i}.txt']\n"
        needs = [f"{i - 1}.txt", *(inputs if i == 1 else [])]
        rules += f"rule s{i}:\n    input: {needs}\n    output: '{i}.txt'\n    run: {code}\n"
    (folder / "chain.toml").write_text(toml)
    (folder / "Snakefile").write_text(rules)


def run_omicos(omicos: str, folder: Path) -> float:
    took = seconds([omicos, "pipeline", "run", "chain.toml"], folder)
    seconds([omicos, "stop"], folder)
    return took


def result(folder: Path) -> int:
    """When the last step's file was written."""
    last = folder / f"{STEPS}.txt"
    if last.read_text() != str(STEPS):
        raise SystemExit(f"{last} is wrong")
    return last.stat().st_mtime_ns


def report(case: str, ours: float, theirs: float, target: int) -> bool:
    holds = theirs / ours >= target
    print(
        f"{case:<28} omicos {ours:6.3f} s  snakemake {theirs:6.2f} s  "
        f"{theirs / ours:5.1f}x, target {target}x: {'ok' if holds else 'MISSED'}"
    )
    return holds


def rerun(case: str, omicos: str, ours: Path, theirs: Path) -> bool:
    before = result(ours), result(theirs)
    times = [(run_omicos(omicos, ours), seconds(SNAKEMAKE, theirs)) for _ in range(ROUNDS)]
    if before != (result(ours), result(theirs)):
        raise SystemExit(f"{case}: a step ran again")
    return report(case, median(t[0] for t in times), median(t[1] for t in times), 10)


def fan_out(omicos: str, scratch: Path) -> bool:
    """A shell command for each sample, two at a time."""
    samples = [f"S{i}" for i in range(SAMPLES)]
    for name in ("omicos-fan", "snakemake-fan"):
        (scratch / name).mkdir()
    ours, theirs = scratch / "omicos-fan", scratch / "snakemake-fan"
    (ours / "s.csv").write_text("\n".join(["sample", *samples, ""]))
    (ours / "fan.toml").write_text(
        "[[steps]]\nid = 'a'\neach = 's.csv'\nshell = 'echo $sample > out/$sample'\n"
        "outputs = ['out/{sample}']\n"
    )
    (theirs / "Snakefile").write_text(
        f"rule all:\n    input: {[f'out/{sample}' for sample in samples]}\n"
        "rule a:\n    output: 'out/{sample}'\n    shell: 'echo {wildcards.sample} > {output}'\n"
    )
    took = seconds([omicos, "pipeline", "run", "fan.toml", "-j", "2"], ours)
    seconds([omicos, "stop"], ours)
    peer = seconds([*SNAKEMAKE, "--cores", "2"], theirs)
    if any(len(list(folder.glob("out/S*"))) != SAMPLES for folder in (ours, theirs)):
        raise SystemExit("the fan-out left samples out")
    return report(f"{SAMPLES} samples", took, peer, 2)


def main(omicos: str, scratch: Path) -> bool:
    firsts = []
    for turn in range(ROUNDS):
        write_chain(ours := scratch / f"omicos{turn}", [])
        firsts.append(run_omicos(omicos, ours))
    write_chain(theirs := scratch / "snakemake", [])
    holds = report(f"{STEPS} chained steps", median(firsts), seconds(SNAKEMAKE, theirs), 20)
    # By default Snakemake starts itself again for each run: block. This flag spares it that.
    write_chain(scratch / "threads", [])
    threaded = seconds([*SNAKEMAKE, "--force-use-threads"], scratch / "threads")
    holds &= report("  with --force-use-threads", median(firsts), threaded, 2)
    holds &= rerun("nothing to do", omicos, ours, theirs)
    holds &= fan_out(omicos, scratch)

    # Sparse, since neither program reads them in a rerun.
    reads = [f"reads{i}.bin" for i in range(5)]
    for name in ("omicos-big", "snakemake-big"):
        write_chain(scratch / name, reads)
        for path in reads:
            with (scratch / name / path).open("wb") as file:
                file.truncate(10**9)
    run_omicos(omicos, scratch / "omicos-big")
    seconds([*SNAKEMAKE, "--force-use-threads"], scratch / "snakemake-big")
    case = "nothing to do, 5 GB of input"
    return rerun(case, omicos, scratch / "omicos-big", scratch / "snakemake-big") and holds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["XDG_STATE_HOME"] = temporary
        sys.exit(0 if main(str(Path(sys.argv[1]).resolve()), Path(temporary)) else 1)
