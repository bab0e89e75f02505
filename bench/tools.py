"""Times every tool through the Python MCP client, in a project ten times the usual size.

The project has 10,000 receipts, 1,000 records, a notebook of 500 cells, 500 variables, 200
experiments, an artifact of 1,000 files, and more than a page of all else that is listed.
Each answer must also fit a model, and a page must keep all the items that its cursor passes.

Usage: tools.py OMICOS
"""

from __future__ import annotations

import asyncio
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

from agents import at_terminal, grant
from mcp import Client, StdioServerParameters
from measure import seconds, under, verdict

MOST_BYTES, MOST_MS, PAGE = 40_000, 100, 55
# Their time is that of an interpreter, of git or of the disk.
NOT_OURS = ("anndata", "run_cell", "init_project", "artifact_save")
PROSE = "Clusters were compared between donors after normalising by library size. " * 6
CODE = "".join(f"genes_{i} = list(range({i}))  # markers of cluster {i}\n" for i in range(20))
DRAW = "import matplotlib.pyplot as plt; plt.figure(figsize=(2, 1)); plt.plot([1, 2])\n"
WISP = """
CREATE TABLE projects (id, name, description, workspace_dir, created_at, updated_at);
CREATE TABLE frames (id PRIMARY KEY, project_id, parent_frame_id, status, updated_at);
CREATE TABLE runs (id, project_id, title, kind, status, exit_code, created_at, ended_at);
CREATE TABLE artifacts (id, project_id, filename, content_type, created_at);
CREATE TABLE research_nodes (id, project_id, kind, title, updated_at);
CREATE TABLE messages (frame_id, role, content, ts, seq);
CREATE VIEW n AS WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 20000) SELECT i FROM n;
INSERT INTO projects SELECT 'p' || i, 'Study ' || i, '', '', i, i FROM n LIMIT 100;
INSERT INTO frames SELECT 'f' || i, 'p' || (i % 100), 'f' || i, 'open', i FROM n LIMIT 1000;
INSERT INTO runs SELECT i, 'p' || (i % 100), 'align', 'shell', 'done', 0, i, i FROM n LIMIT 5000;
INSERT INTO messages SELECT 'f' || (i / 20), 'user', hex(zeroblob(200)), i, i FROM n;
"""


class Agent:
    def __init__(self, client: Client, needs_id: set[str]) -> None:
        self.client, self.needs_id = client, needs_id
        self.times: dict[str, list[float]] = defaultdict(list)
        self.sizes: dict[str, int] = defaultdict(int)
        self.skipping: set[str] = set()

    async def call(self, tool: str, /, **arguments: Any) -> Any:
        """An argument whose name ends in _json is given as a value."""
        case = tool + " id" * ("id" in arguments and tool.endswith(("_state", "_tree", "_status")))
        for name in arguments:
            if name.endswith("_json"):
                arguments[name] = json.dumps(arguments[name])
        if tool in self.needs_id:
            arguments["operation_id"] = str(uuid.uuid4())
        start = time.perf_counter()
        result = await self.client.call_tool(tool, arguments)
        self.times[case].append(1000 * (time.perf_counter() - start))
        text = getattr(result.content[0], "text", "")
        if result.is_error:
            raise SystemExit(f"{tool} failed: {text}")
        self.sizes[case] = max(self.sizes[case], len(text.encode()))
        answer = json.loads(text)
        for page in (answer, *answer.values()) if isinstance(answer, dict) else ():
            items = page.get("items", []) if isinstance(page, dict) else []
            if any(isinstance(item, str) for item in items):
                self.skipping.add(case)
        return answer

    async def read(self, tool: str, /, **arguments: Any) -> Any:
        return [await self.call(tool, **arguments) for _ in range(5)][-1]


def new(**content: Any) -> dict[str, Any]:
    return {"operationId": str(uuid.uuid4()), **content}


async def kernels(a: Agent) -> str:
    """Returns the ID of an execution that drew a figure."""
    await a.call("omicos_run_python", code="globals().update({f'v{i}': [i] for i in range(500)})")
    matrix = "import anndata, numpy; adata = anndata.AnnData(numpy.ones((30000, 200), 'f4'))\n"
    drawn = await a.call("omicos_run_python", code=matrix + DRAW + "open('counts.csv').read();")
    await a.call("omicos_inspect_anndata", variable="adata")
    await a.call(
        "omicos_plot_anndata",
        settings_json={
            "variable": "adata",
            "plot": "distribution",
            "color": "feature",
            "field": "1",
        },
    )
    for _ in range(PAGE):
        ran = await a.call("omicos_run_python", code=CODE + "print(*range(2000))")
        await a.call("omicos_run_r", code="summary(mtcars)")
    await a.read("omicos_execution_status", id=ran["id"])
    await a.read("omicos_cancel_execution", id=ran["id"])
    await a.read("omicos_why", execution=drawn["id"])
    cells = [{"kind": "code", "source": CODE}] * 500
    book = await a.call("omicos_notebook_update", action="create", title="long", cells_json=cells)
    first, known = book["cells"][0]["id"], book["id"]
    for i in range(5):
        book = await a.call("omicos_notebook_state", id=known)
        edit = [{"id": first, "kind": "code", "source": f"{i}"}]
        same = {"id": known, "revision": book["revision"], "title": "long"}
        book = await a.call(
            "omicos_notebook_update", action="save", patch=True, cells_json=edit, **same
        )
        await a.call("omicos_notebook_run", id=known, revision=book["revision"], cell_id=first)
    return str(drawn["id"])


async def records(a: Agent, drawn: str) -> None:
    step = {"title": "Filter", "risk": PROSE, "acceptance": PROSE}
    plan = {
        "title": "Plan",
        "objective": PROSE,
        "steps": [dict(id=f"s{i}", **step) for i in range(30)],
    }
    method = {
        "version": "1",
        "title": "QC",
        "body": PROSE * 20,
        "authors": ["Ada"],
        "license": {"id": "MIT"},
    }
    for i in range(PAGE):
        await a.call("omicos_research_plan_propose", plan_json=new(definition=plan))
        pack = {"schema": "omicos.methods/1", "methods": [dict(key=f"qc{i}", **method)]}
        await a.call("omicos_method_propose", pack_json=pack)
        cited = [{"kind": "execution", "id": drawn}]
        entry = new(title="NK cells", finding=PROSE, sources=cited)
        dossier = await a.call("omicos_dossier_propose", entry_json=entry)
        entry = new(title="Donors", text=PROSE, sources=[{"kind": "user", "ref": "Ada"}])
        fact = await a.call("omicos_memory_propose", entry_json=entry)
        await a.call("omicos_memory_transition", id=fact["id"], revision=1, action="confirm")
        await a.call("omicos_project_memory_write", id=f"fact-{i}", text=PROSE, source="Ada")
        source = {"executionId": drawn, "artifactId": "figure-1"}
        entry = new(title="UMAP", caption=PROSE, source=source)
        figure = await a.call("omicos_figure_save", figure_json=entry)
        size = {"width": 400, "height": 300}
        layout = dict(panels=[dict(figureId=figure["id"], **size)], **size)
        entry = new(title="Figure 1", caption=PROSE, layout=layout)
        await a.call("omicos_assembly_propose", assembly_json=entry)
        steps = [{"id": f"s{n}", "code": CODE, "gate": n == 0} for n in range(10)]
        pipeline = await a.call(
            "omicos_pipeline_define", definition_json={"title": f"QC {i}", "steps": steps}
        )
        if i < 5:
            run = await a.call("omicos_pipeline_start", definition_id=pipeline["id"])
            while (now := (await a.call("omicos_pipeline_state", run_id=run["id"]))["run"])[
                "state"
            ] in ("queued", "running"):
                await asyncio.sleep(0.02)
            await a.call(
                "omicos_pipeline_control",
                run_id=run["id"],
                revision=now["revision"],
                action="cancel",
            )
    await a.read("omicos_dossier_state", id=dossier["id"], integrity=True)


async def science(a: Agent, drawn: str) -> None:
    await a.call("research_init", question=PROSE)
    for _ in range(200):
        hypothesis = (await a.call("research_hypothesis", text=PROSE[:200]))["id"]
        made = await a.call("research_experiment", title="Pseudobulk", hypothesis=hypothesis)
        found = {"finding": PROSE, "conclusion": "supported", "evidence": [drawn]}
        await a.call("research_findings", experiment=made["id"], **found)
    for _ in range(3):
        await a.call("research_review", target="the claim", summary=PROSE)
        await a.call("research_phase", phase="manuscript")
        await a.call("artifact_save", name="tables", sources=["tables"], inputs=["counts.csv"])
        await a.call("artifact_deprecate", name="tables", version=1)
    for tool in ("show", "diff", "verify", "reproduce"):
        await a.read(f"artifact_{tool}", name="tables")


async def cells_and_atlas(a: Agent) -> None:
    await a.call("bio_set_projects_dir", dir=os.getcwd())
    await a.call("bio_init_project", name="cells")
    code = DRAW + "plt.savefig('figures/a.png')"
    await a.call("bio_run_cell", title="A line", code=code)
    await a.call("bio_add_feedback", artifactPath="figures/cell_0001_a.png", text=PROSE)
    await a.call("bio_mark_cell", cellId="cell_0001")
    await a.call("bio_rerun_cell", cellId="cell_0001", editedCode="1")
    await a.call("bio_delete_cell", cellId="cell_0001")
    write = "research_atlas_write"
    await a.call(write, operation="create_project", data_json={"title": "Liver", "project_id": "p"})
    task = {
        "project_id": "p",
        "title": "Rank",
        "objective": PROSE,
        "constraints": [],
        "source_ids": [],
    }
    for _ in range(200):
        await a.call(write, operation="create_task", data_json=task)
    await a.read("research_atlas_read", operation="find_tasks", data_json={})
    await a.read("wisp_project_snapshot", project="p7")
    await a.read("omicos_capabilities", query="marker genes")


async def use_every_tool(omicos: str) -> tuple[Agent, int]:
    """Also returns the size of the list of tools."""
    arguments = ["mcp", "--toolsets", "all"]
    server = StdioServerParameters(command=omicos, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
        required = {tool.name: tool.input_schema.get("required", []) for tool in tools}
        asking = [t.name for t in tools if t.annotations and t.annotations.destructive_hint]
        a = Agent(client, {name for name in required if "operation_id" in required[name]})
        first = a.call("omicos_run_python", code="1")
        await asyncio.gather(first, asyncio.to_thread(grant, omicos, *asking))
        drawn = await kernels(a)
        await records(a, drawn)
        await science(a, drawn)
        await cells_and_atlas(a)
        for name in required:
            if not required[name] and name not in (*asking, "omicos_why"):
                await a.read(name)
        if unused := set(required) - {case.split()[0] for case in a.times}:
            raise SystemExit(f"no case calls {sorted(unused)}")
        return a, sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools)


def furnish(home: Path) -> Path:
    project = home / "study"
    (project / "tables").mkdir(parents=True)
    fill = ["go", "run", "./bench/ledger", str(project), "10000", "1000"]
    subprocess.run(fill, cwd=Path(__file__).parent.parent, check=True)
    for i in range(1000):
        (project / f"tables/cluster_{i}.csv").write_text(f"gene,score\nCD4,{i}\n")
    (project / "counts.csv").write_text("gene,count\n" * 1000)
    (home / "omicos").mkdir()
    (home / "omicos/config.toml").write_text("[research.atlas]\nallow_writes = true\n")
    sqlite3.connect(home / "wisp.sqlite").executescript(WISP).connection.close()
    return project


def main() -> int:
    omicos = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as home:
        os.chdir(furnish(Path(home)))
        os.environ.update(XDG_STATE_HOME=home, XDG_CONFIG_HOME=home, WISP_APP_DATA_DIR=home)
        try:
            at_terminal(omicos, "atlas", "init")
            a, listed = asyncio.run(use_every_tool(omicos))
            report = seconds([omicos, "report", "report.html"], Path.cwd())
        finally:
            subprocess.run([omicos, "stop", "--force"], capture_output=True, check=False)
    medians = {case: statistics.median(times) for case, times in a.times.items()}
    print(f"{'':36}{'median ms':>10}{'most bytes':>12}")
    for case in sorted(medians, key=medians.__getitem__):
        print(f"{case:36}{medians[case]:10.1f}{a.sizes[case]:12,}")
    print(f"the list of all tools: {listed:,} bytes")
    ours = [ms for case, ms in medians.items() if not case.endswith(NOT_OURS)]
    met = [
        under("the slowest tool whose time is ours", max(ours), MOST_MS, " ms"),
        under("the largest answer", max(a.sizes.values()), MOST_BYTES + 1, " bytes"),
        under("a report of it all, with 110 figures", report, 5, " s"),
        verdict(f"no page leaves out items {sorted(a.skipping) or ''}", not a.skipping),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
