"""Writes Parquet files and workbooks into the working folder, with the libraries that users do."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

MOMENT = dt.datetime(2024, 9, 2, 13, 4, 5)


def write_parquet() -> None:
    types = {
        "text": pa.array(["007", None]),
        "day": pa.array([MOMENT.date(), dt.date(1960, 1, 2)]),
        "at": pa.array([MOMENT, None], pa.timestamp("ms")),
        "utc": pa.array([MOMENT, None], pa.timestamp("us", "UTC")),
        "time": pa.array([MOMENT.time(), None]),
        "decimal": pa.array([Decimal("1.50"), Decimal("-0.05")]),
        "single": pa.array([0.1, 1e-30], pa.float32()),
        "half": pa.array(np.array([1.5, -2], np.float16)),
        "unsigned": pa.array([2**32 - 1, 0], pa.uint32()),
        "small": pa.array([-3, None], pa.int8()),
        "flag": pa.array([True, False]),
        "level": pa.array(["B", "T"]).dictionary_encode(),
        "list": pa.array([[1, None, 3], []]),
        "lists": pa.array([[[1], [2, 3]], None]),
        "pair": pa.array([{"a": 1, "b": "x"}, None]),
        "id": pa.array([uuid.UUID(int=1).bytes, None], pa.uuid()),
        "bytes": pa.array([b"\xff\x00", None]),
        "nothing": pa.nulls(2),
    }
    pq.write_table(pa.table(types), "types.parquet")
    pq.write_table(
        pa.table({"at": [MOMENT]}), "spark.parquet", use_deprecated_int96_timestamps=True
    )
    pd.DataFrame({"n": [1.0, 2.5]}, index=["SEPT2", "TP53"]).to_parquet("indexed.parquet")
    rows = range(30_000)
    long = pa.table({"n": rows, "name": [f"r{n}" for n in rows], "list": [[n, n] for n in rows]})
    for codec, version in {"zstd": "2.0", "gzip": "1.0", "lz4": "1.0", "brotli": "2.0"}.items():
        pq.write_table(
            long,
            f"{codec}.parquet",
            row_group_size=7000,
            data_page_size=4096,
            compression=codec,
            data_page_version=version,
        )
    encodings = {"n": "DELTA_BINARY_PACKED", "name": "DELTA_BYTE_ARRAY"}
    pq.write_table(long, "delta.parquet", use_dictionary=False, column_encoding=encodings)


def write_workbook() -> None:
    book = openpyxl.Workbook()
    sheet = book.create_sheet("samples")
    sheet.append(["Sample sheet"])
    sheet.append([])
    sheet.append(["gene", "id", "day", "at", "x", "ok", "note"])
    sheet.append(["SEPT2", "007", MOMENT.date(), MOMENT, 0.1 + 0.2, True, 'a, "b"\nc'])
    sheet.append([])
    sheet.append(["µ", 7, None, MOMENT.time(), 1e-30, False])
    sheet["B6"].number_format = "000"
    book.create_sheet("other").append(["only"])
    book.save("book.xlsx")
    sheet.move_range("A3:G6", cols=2)
    book.save("margin.xlsx")


write_parquet()
write_workbook()
