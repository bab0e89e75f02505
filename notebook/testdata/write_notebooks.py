"""Write notebooks into a folder as Jupyter and other editors do."""

import json
import pathlib
import sys

import nbformat
from nbformat import v4

ODD = 'é 漢 🧬 <&> \u2028 \u2029 \x85 \x0c \x0b \x1c \x00 \x08 \x7f \ufeff \\u " / \r a\r\nb\n'
NUMBERS = [1e300, 5e-324, 1e16, 1e15, 1e-5, 0.0001, -0.0, 1.0, 0.1 + 0.2, 10**30, -7]


def build(minor):
    data = {
        "text/plain": ODD,
        "text/html": "",
        "image/png": "aGk=\n",
        "image/svg+xml": "<svg>\n</svg>",
        "application/json": {"\uffee": NUMBERS, "🧬": {}, "b": [], "a": [ODD, None, True]},
    }
    outputs = [
        v4.new_output("stream", name="stderr", text=ODD),
        v4.new_output(
            "display_data", data, metadata={"image/png": {"width": 1.5, "height": 2}, ODD: 1}
        ),
        v4.new_output("execute_result", {"text/plain": "1"}, execution_count=3),
        v4.new_output("execute_result", {}, execution_count=None),
        v4.new_output("error", ename="E", evalue=ODD, traceback=["\x1b[31ma\nb", ""]),
    ]
    cells = [
        v4.new_markdown_cell(ODD, attachments={"a b.png": {"image/png": "aGk="}}),
        v4.new_code_cell(
            ODD, outputs=outputs, execution_count=3, metadata={"tags": ["é"], "vendor": NUMBERS}
        ),
        v4.new_code_cell("%pwd\r\n"),
        v4.new_raw_cell(""),
    ]
    notebook = v4.new_notebook(cells=cells, metadata={"vendor": {ODD: NUMBERS}})
    notebook.nbformat_minor = minor
    if minor < 5:
        for cell in cells:
            del cell["id"]
    return notebook


folder = pathlib.Path(sys.argv[1])
for minor in range(6):
    nbformat.write(build(minor), folder / f"jupyter-4.{minor}.ipynb")

future = json.loads(nbformat.writes(build(5)))
future.update(nbformat_minor=9, unknown=[1])
future["cells"].append({"id": "new", "cell_type": "future", "metadata": {}, "unknown": 1})
future["cells"][1]["outputs"].append({"output_type": "future", "text": 5})
for name, text in {
    "two-spaces": json.dumps(future, indent=2, ensure_ascii=False),
    "tabs": json.dumps(future, indent="\t", ensure_ascii=False) + "\n",
    "crlf": (json.dumps(future, indent=1, ensure_ascii=False) + "\n").replace("\n", "\r\n"),
    "escaped": json.dumps(future, indent=4),
    "one-line": json.dumps(future),
    "compact": json.dumps(future, separators=(",", ":")) + "\n",
}.items():
    (folder / f"other-{name}.ipynb").write_bytes(text.encode())
