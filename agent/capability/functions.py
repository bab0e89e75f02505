"""Writes the public functions of the installed analysis packages to a JSON file."""

from __future__ import annotations

import importlib
import inspect
import json
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from importlib import metadata
from types import ModuleType
from typing import Any

PACKAGES = ("scanpy", "omicverse")
# The names that their manuals use.
SHORT_NAMES = {"scanpy": ("pp", "tl", "pl", "get", "datasets", "metrics", "queries")}
NOT_FOR_ANALYSIS = {"external", "agent", "llm", "mcp", "cli", "jarvis", "tests"}


def modules(package: ModuleType) -> Iterator[str]:
    yield package.__name__
    found = (entry.name for entry in pkgutil.iter_modules(package.__path__) if entry.ispkg)
    for name in SHORT_NAMES.get(package.__name__) or found:
        if not name.startswith("_") and name not in NOT_FOR_ANALYSIS:
            yield f"{package.__name__}.{name}"


def signature(function: Any) -> str:
    try:
        whole = inspect.signature(function)
    except (TypeError, ValueError):
        return "(...)"
    bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()]
    return str(whole.replace(parameters=bare, return_annotation=whole.empty))


def describe(module: ModuleType, known_as: str, name: str) -> dict[str, str] | None:
    member = getattr(module, name)
    home = getattr(member, "__module__", None) or ""
    if not callable(member) or home.partition(".")[0] != module.__name__.partition(".")[0]:
        return None
    registered = getattr(member, "_registry_info", None) or {}
    return {
        "name": f"{known_as}.{name}",
        "signature": signature(member),
        "summary": (inspect.getdoc(member) or "").strip().partition("\n")[0],
        "keywords": " ".join(registered.get("aliases", ())),
    }


def functions(module_name: str) -> Iterator[dict[str, str]]:
    module = importlib.import_module(module_name)
    for name in sorted({*getattr(module, "__all__", ()), *dir(module)}):
        try:
            found = None if name.startswith("_") else describe(module, module_name, name)
        except Exception:  # a lazy name, or a stand-in, whose own dependency is missing
            continue
        if found:
            yield found


def main(path: str) -> None:
    warnings.simplefilter("ignore")
    versions: dict[str, str] = {}
    found: list[dict[str, str]] = []
    skipped: list[str] = []
    for package in PACKAGES:
        try:
            versions[package] = metadata.version(package)
            names = list(modules(importlib.import_module(package)))
        except metadata.PackageNotFoundError:
            continue
        except Exception as error:
            skipped.append(f"{package}: {error}")
            continue
        for name in names:
            try:
                found.extend(functions(name))
            except Exception as error:
                skipped.append(f"{name}: {error}")
    with open(path, "w", encoding="utf-8") as file:
        json.dump({"packages": versions, "functions": found, "skipped": skipped}, file)


if __name__ == "__main__":
    main(sys.argv[1])
