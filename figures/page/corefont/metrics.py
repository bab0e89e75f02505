"""Prints metrics.json, from the fonts beside it. Needs matplotlib, which brings fontTools."""

from __future__ import annotations

import io
import json
import re
from pathlib import Path
from typing import Any

import matplotlib
from fontTools.agl import toUnicode
from fontTools.cffLib import CFFFontSet
from fontTools.encodings.StandardEncoding import StandardEncoding
from fontTools.pens.basePen import NullPen

STYLES = ["", "Bold", "Italic", "BoldItalic"]
OBLIQUE = ["", "-Bold", "-Oblique", "-BoldOblique"]
TIMES = ["-Roman", "-Bold", "-Italic", "-BoldItalic"]
FAMILIES = [
    ("Helvetica", OBLIQUE, "Sans"),
    ("Times", TIMES, "Serif"),
    ("Courier", OBLIQUE, "Fixed"),
]
FILES = {"Symbol": "FoxitSymbol.cff", "ZapfDingbats": "FoxitDingbats.cff"} | {
    family + ending: f"Foxit{design}{style}.cff"
    for family, endings, design in FAMILIES
    for ending, style in zip(endings, STYLES)
}


def described(file: str) -> dict[str, Any]:
    fonts = CFFFontSet()
    fonts.decompile(io.BytesIO(Path(__file__).with_name(file).read_bytes()), None)
    top, widths = fonts.topDictIndex[0], {}
    for name in top.charset:
        top.CharStrings[name].draw(NullPen())
        widths[name] = top.CharStrings[name].width
    slant = top.ItalicAngle or (-12 if "Italic" in file else 0)
    return {"file": file, "box": top.FontBBox, "slant": slant, "widths": widths}


def code_page(codec: str, names: list[str]) -> list[str]:
    by_character = {toUnicode(name): name for name in names} | {"\xa0": "space", "\xad": "hyphen"}
    characters = bytes(range(256)).decode(codec, "replace")
    return [by_character.get(character, ".notdef") for character in characters]


def built_in(font: str) -> list[str]:
    metrics = Path(matplotlib.get_data_path(), "fonts/pdfcorefonts", font + ".afm").read_text()
    names = dict(re.findall(r"^C (\d+) ;.*? N (\w+)", metrics, re.MULTILINE))
    return [names.get(str(code), ".notdef") for code in range(256)]


if __name__ == "__main__":
    fonts = {name: described(file) for name, file in FILES.items()}
    latin = list(fonts["Helvetica"]["widths"])[1:]
    encodings = {
        "StandardEncoding": StandardEncoding,
        "WinAnsiEncoding": code_page("cp1252", latin),
        "MacRomanEncoding": code_page("mac_roman", latin),
        "Symbol": built_in("Symbol"),
        "ZapfDingbats": built_in("ZapfDingbats"),
    }
    print(json.dumps({"fonts": fonts, "encodings": encodings}, separators=(",", ":")))
