"""Cells that must give the same outputs and widget state here and under Jupyter."""

import itertools
import sys
import uuid

import ipywidgets as widgets
import matplotlib.pyplot as plt
import plotly.graph_objects as go
import rich.progress
import rich.table
import tqdm.auto
import tqdm.notebook
from IPython.display import HTML, clear_output, display

# Widgets are named by these. ipykernel also takes some, in its own modules.
numbers = itertools.count(1)
sys.modules["comm.base_comm"].uuid = type(
    "Counted", (), {"uuid4": lambda: uuid.UUID(int=next(numbers))}
)

# %%
slider = widgets.IntSlider(3, description="neighbours")
display(widgets.HBox([slider, widgets.Dropdown(options=["pca", "umap"])]))
slider.value = 15

# %%
image = widgets.Image(value=b"\x89PNG first")
image.value = b"\x00\xff second"
display(image)

# %%
outer, inner = widgets.Output(), widgets.Output()
display(outer)
print("before")
with outer:
    print("cleared")
    clear_output(wait=True)
    print("one\rtwo")
    print("warned", file=sys.stderr)
    display(HTML("<b>é</b>"), inner)
    with inner:
        print("nested")
    print("three")
print("after")

# %%
print(len(outer.outputs), inner.outputs)
inner.append_stdout("appended\n")
display(inner)


# %%
@widgets.interact(n=(1, 5), name="CD4")
def draw(n, name):
    print(name * n)
    plt.figure(figsize=(1, 1))
    plt.plot([0, n])
    return n


# %%
untimed = "{l_bar}{bar}| {n_fmt}/{total_fmt}"
for bar in (tqdm.tqdm, tqdm.auto.tqdm, tqdm.notebook.tqdm):
    for _ in bar(range(3), desc="cells", bar_format=untimed):
        pass
for _ in tqdm.auto.tqdm(range(3), leave=False, bar_format=untimed):
    pass

# %%
figure = go.Figure(go.Scatter(x=[1, 2], y=[3, 4.5]))
figure.show()
display(figure)

# %%
table = rich.table.Table("gene", "count")
table.add_row("[bold]CD4[/]", "7")
rich.print(table)
with rich.progress.Progress(rich.progress.BarColumn(), auto_refresh=False) as progress:
    progress.update(progress.add_task("", total=2), completed=1, refresh=True)
