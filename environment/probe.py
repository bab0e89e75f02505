"""Describes this interpreter. It must also run on those that are too old for a kernel."""

import importlib
import json
import os
import platform
import sys


def works(module: str) -> bool:
    try:
        importlib.import_module(module)
    except Exception:
        return False
    return True


def main() -> None:
    print(
        json.dumps(
            {
                "version": platform.python_version(),
                "platform": sys.platform,
                "arch": platform.machine(),
                "executable": os.path.realpath(sys.executable),
                "prefix": os.path.realpath(sys.prefix),
                "pip": sys.modules["pip"].__version__ if works("pip") else "",
                "missing": [module for module in sys.argv[1:] if not works(module)],
            }
        )
    )


main()
