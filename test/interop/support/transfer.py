"""Writes Hive-style folders with pyarrow, and reads tables and exported files without Lakescope."""

import csv
import datetime as dt
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder
from pyiceberg.table import StaticTable
from serve import serve


def texts(rows):
    return [{name: None if value is None else str(value) for name, value in row.items()} for row in rows]


def write_hive(folder):
    day = lambda number: dt.datetime(2026, 3, number, 10, 0, 0, 123000, dt.timezone.utc)
    table = pa.table(
        {
            "id": [1, 2, 3, 4],
            "name": ["a", "é" * 40, None, "z"],
            "amount": pa.array([Decimal("-1.50"), Decimal("2.25"), Decimal("30.00"), None], pa.decimal128(9, 2)),
            "score": [1.0, float("nan"), 3.0, 4.0],
            "seen": pa.array([day(1), day(2), day(3), day(4)], pa.timestamp("ms", "UTC")),
            "city": ["a/b c+d%", "a/b c+d%", "서울", None],
        }
    )
    pq.write_to_dataset(table, folder, partition_cols=["city"], row_group_size=1)
    return texts(table.to_pylist())


def read_iceberg(location, condition="true"):
    scan = StaticTable.from_metadata(location).scan(row_filter=condition)
    return {"rows": texts(scan.to_arrow().sort_by("id").to_pylist()), "files": len(scan.plan_files())}


def read_delta(location, condition="true"):
    result = QueryBuilder().register("t", DeltaTable(location)).execute(f"SELECT * FROM t WHERE {condition} ORDER BY id")
    return {"rows": texts(pa.table(result.read_all()).to_pylist())}


def read_export(path):
    if path.endswith(".parquet"):
        return texts(pq.read_table(path).to_pylist())
    with open(path, encoding="utf-8", newline="") as file:
        if path.endswith(".csv"):
            return list(csv.DictReader(file))
        if path.endswith(".json"):
            return texts(json.load(file, parse_float=Decimal))
        return texts(json.loads(line, parse_float=Decimal) for line in file)


def write_encoded(path, encoding, first, last):
    """A row for each of these characters that the encoding has. Returns the characters."""
    known = [text for text in map(chr, range(first, last + 1)) if text.encode(encoding, "ignore")]
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(known)])
    return known


def write_indexed(path):
    """As pandas lays a frame out, with its index in a first column that has no name."""
    leap_day = dt.datetime(2024, 2, 29, 23, 59, 59, 123456, dt.timezone.utc)
    rows = [
        {"id": 1, "note": 'a,"b"\r\nc', "score": 0.1 + 0.2, "seen": leap_day},
        {"id": 2, "note": None, "score": 1e-300, "seen": None},
        {"id": 3, "note": " Łódź", "score": None, "seen": leap_day + dt.timedelta(1)},
    ]
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["", *rows[0]], *([index, *row.values()] for index, row in enumerate(rows))])
    return texts(rows)


serve(write_hive, read_iceberg, read_delta, read_export, write_encoded, write_indexed)
