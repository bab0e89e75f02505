"""Saves each figure as NAME.svg and NAME.png, at four times 96 dpi, in the current folder."""

import base64
import io
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from fontTools.ttLib import TTFont
from matplotlib.font_manager import FontProperties, findfont

random = np.random.default_rng(1)
x = np.linspace(0.1, 10, 200)


def lines(axes):
    for i, (dashes, marker) in enumerate(zip(["-", "--", ":", "-."], "os^x")):
        axes.plot(
            x, np.sin(x) + i, dashes, marker=marker, markevery=20, lw=i + 1, label=f"gene {i}"
        )
    axes.fill_between(x, np.cos(x), alpha=0.3)
    axes.set(
        xscale="log", ylim=(-0.5, 3.5), title=r"Expression $\alpha^2$", ylabel="log fold change"
    )
    axes.legend()


def text(axes):
    plt.rcParams["svg.fonttype"] = "none"
    lines(axes)
    axes.set_xlabel("Time in hours", weight="bold", style="italic")


def font(axes):
    plt.rcParams["svg.fonttype"] = "none"
    axes.text(0.1, 0.6, "2088 ∑ 1990", size=30)
    axes.text(0.1, 0.3, "1234 ⊕ 5678", size=30, weight="bold")


def embed_fonts(name):
    rules = ""
    for weight in ["bold", "normal"]:
        face, woff = TTFont(findfont(FontProperties(weight=weight))), io.BytesIO()
        face.flavor = "woff"
        face.save(woff)
        url = "data:font/woff;base64," + base64.b64encode(woff.getvalue()).decode()
        rules += f"@font-face{{font-family:'DejaVu Sans';font-weight:{weight};src:url({url})}}"
    Path(name).write_text(Path(name).read_text().replace("</style>", rules + "</style>", 1))


def heatmap(axes):
    plt.colorbar(axes.imshow(random.random((8, 12))))


def mesh(axes):
    axes.pcolormesh(np.add.outer(np.sin(x[::3]), np.cos(x[::3])), cmap="magma")


def scatter(axes):
    axes.scatter(*random.normal(size=(2, 2000)), c=random.random(2000), alpha=0.5)
    axes.set_xlim(-2, 2)


def rasterised(axes):
    axes.scatter(*random.normal(size=(2, 2000)), c=random.random(2000), rasterized=True)


def bars(axes):
    axes.bar(
        ["T", "B", "NK"], [3, 5, 2], yerr=0.4, alpha=0.6, edgecolor="black", hatch=["//", "", "o"]
    )


def polar(axes):
    axes.remove()
    axes = plt.subplot(projection="polar")
    axes.scatter(x * 3, x, s=200, c=x)
    axes.set_ylim(0, 8)


def contours(axes):
    axes.contourf(np.add.outer(np.sin(x), np.cos(x)))


for draw in [lines, text, font, heatmap, mesh, scatter, rasterised, bars, polar, contours]:
    with plt.rc_context():
        figure, axes = plt.subplots(figsize=(5, 4), dpi=384)
        draw(axes)
        figure.savefig(f"{draw.__name__}.svg")
        figure.savefig(f"{draw.__name__}.png")
embed_fonts("font.svg")
