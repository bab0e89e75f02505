"""Reads a crate with the rocrate package, and prints each action's inputs and results."""

import json
import sys
from pathlib import Path

import rocrate
from rocrate.rocrate import ROCrate

folder = Path(sys.argv[1])
crate = ROCrate(folder)
root = crate.root_dataset
assert all(root.get(name) for name in ("name", "description", "datePublished", "license"))
assert root["conformsTo"].id == "https://w3id.org/ro/wfrun/process/0.5"

terms = json.loads((Path(rocrate.__file__).parent / "data/ro-crate.jsonld").read_text())["@context"]
graph = json.loads((folder / "ro-crate-metadata.json").read_text())["@graph"]
known = {entity["@id"] for entity in graph}
for entity in graph:
    assert entity["@type"], entity
    for name, values in entity.items():
        assert name in terms or name.startswith("@"), name
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                assert value["@id"] in known or value["@id"].startswith("http"), value
for part in crate.data_entities:
    assert Path(part.source).is_file(), part.id

for action in crate.get_by_type("CreateAction"):
    assert action in root["mentions"]
    assert action["instrument"].type
    inputs, results = ([e["name"] for e in action.get(side, [])] for side in ("object", "result"))
    print(f"{action['name']}: {', '.join(sorted(inputs))} -> {', '.join(sorted(results))}")
