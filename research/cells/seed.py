"""Seeds a cell's random numbers, each library as it is imported."""

from __future__ import annotations

import random
import sys
from typing import Any

from _omicos import imports


def prepare(seed: int, script: str) -> None:
    def seed_numpy(module: Any) -> None:
        module.seed(seed)
        # Where default_rng() gets its entropy when it is given no seed.
        module.bit_generator.randbits = random.Random(seed).getrandbits

    def name_svg_parts_alike(module: Any) -> None:
        settings = sys.modules["matplotlib"].rcParams
        settings["svg.hashsalt"] = settings["svg.hashsalt"] or str(seed)

    random.seed(seed)
    imports.after("numpy.random", seed_numpy)
    imports.after("torch", lambda torch: torch.manual_seed(seed))
    imports.after("matplotlib.backends.backend_svg", name_svg_parts_alike)
    sys.argv = [script]
    sys.path.insert(0, script.rpartition("/")[0])
