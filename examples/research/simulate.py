"""Writes six samples in which the five ISG genes rise fourfold under treatment."""

import csv
import random
from pathlib import Path

SAMPLES = ["control_1", "control_2", "control_3", "treated_1", "treated_2", "treated_3"]
GENES = [f"ISG{i}" for i in range(1, 6)] + [f"G{i}" for i in range(1, 196)]


def write(name: str, rows: list[list[object]]) -> None:
    Path("data").mkdir(exist_ok=True)
    with Path("data", name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


dice = random.Random(0)
counts: list[list[object]] = [["gene", *SAMPLES]]
for gene in GENES:
    level = dice.lognormvariate(5.5, 0.8)
    rises = [gene.startswith("ISG") and sample.startswith("treated") for sample in SAMPLES]
    counts.append(
        [gene, *(round(level * (4 if up else 1) * dice.lognormvariate(0, 0.1)) for up in rises)]
    )
write("counts.csv", counts)
write(
    "quality.csv",
    [["sample", "rin"], *([sample, round(dice.uniform(8.2, 9.8), 1)] for sample in SAMPLES)],
)
