"""Imports the driver from the first frame and runs it or, given with -c, the reader of h5ad."""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("omicos needs Python 3.9 or newer, and this is " + sys.version.split()[0])

import os
from importlib.machinery import ModuleSpec
from types import ModuleType


class DriverImporter:
    """Serves the files of omicos's packages from memory."""

    def __init__(self, frame: bytes) -> None:
        parts = frame.decode().split("\0")
        self.sources = {
            name[:-3].replace("/", ".").replace(".__init__", ""): text
            for name, text in zip(parts[::2], parts[1::2])
        }

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        if name not in self.sources:
            return None
        return ModuleSpec(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        filename = "<_" + name.lstrip("_") + ">"  # tracebacks leave out what begins with <_omicos
        exec(compile(self.sources[name], filename, "exec"), vars(module))


def start() -> None:
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]  # the folder of this script, which is a pipe
    is_kernel = sys.argv[0] != "-c"
    requests = open(3 if is_kernel else 0, "rb")  # noqa: SIM115
    size = int.from_bytes(requests.read(5)[1:], "big")
    sys.meta_path.insert(0, DriverImporter(requests.read(size)))
    if is_kernel:
        os.close(6)
        from _omicos.main import serve
    else:
        from omicos_anndata.helper import serve
    serve(requests)


start()
