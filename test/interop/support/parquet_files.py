"""Writes Parquet files with pyarrow, and says what pyarrow reads in their footers."""

import datetime as dt
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from serve import serve


def field(name, kind, field_id, nullable=True):
    return pa.field(name, kind, nullable, {"PARQUET:field_id": str(field_id)})


def sample():
    early, late = dt.datetime(1969, 12, 31, 23, 59, 59, 999000), dt.datetime(2026, 3, 1, 10)
    columns = {
        "flag": (pa.bool_(), [True, False, None]),
        "tiny": (pa.int8(), [-128, 127, 0]),
        "unsigned": (pa.uint32(), [2**32 - 1, 1, None]),
        "unsigned_long": (pa.uint64(), [2**64 - 1, 1, 2**63]),
        "long": (pa.int64(), [-(2**63), 2**63 - 1, 2**53 + 1]),
        "float": (pa.float32(), [-1.5, float("inf"), 0.25]),
        "double": (pa.float64(), [1e-300, 0.1, None]),
        "small": (pa.decimal128(9, 2), [Decimal("-0.05"), Decimal("14.20"), None]),
        "wide": (pa.decimal128(38, 10), [Decimal("-1234567890123456789012345678.0123456789"), 1, 2]),
        "widest": (pa.decimal256(60, 2), [Decimal("1" * 50), 1, None]),
        "day": (pa.date32(), [early.date(), late.date(), None]),
        "clock": (pa.time64("us"), [early.time(), late.time(), None]),
        "local": (pa.timestamp("us"), [early, late, None]),
        "instant": (pa.timestamp("us", "UTC"), [early, late, late]),
        "text": (pa.string(), ["", "é서울😀", "z"]),
        "bytes": (pa.binary(), [b"\xff\x00", b"\x01", None]),
        "fixed": (pa.binary(2), [b"\x80\x00", b"\x7f\xff", None]),
        "uuid": (pa.uuid(), [uuid.UUID(int=2**127).bytes, uuid.UUID(int=1).bytes, None]),
        "point": (pa.struct([field("x", pa.int32(), 101, False)]), [{"x": 1}, None, {"x": -1}]),
        "list": (pa.list_(field("element", pa.string(), 102)), [["b", None], [], ["a"]]),
        "map": (
            pa.map_(field("key", pa.string(), 103, False), field("value", pa.int64(), 104)),
            [[("k", 1)], None, [("j", None)]],
        ),
    }
    fields = [field(name, kind, at + 1, name != "long") for at, (name, (kind, _)) in enumerate(columns.items())]
    return pa.table([pa.array(values, kind) for kind, values in columns.values()], schema=pa.schema(fields))


def cell(value, column):
    """A statistic in the form that docs/command-line.md gives."""
    if isinstance(value, (dt.datetime, dt.time)):
        return value.isoformat(timespec="microseconds").replace("+00:00", "Z")
    if isinstance(value, bytes):
        return str(uuid.UUID(bytes=value)) if column.logical_type.type == "UUID" else value.hex()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, (dt.date, uuid.UUID)) or column.physical_type == "INT64":
        return str(value)
    return "Infinity" if value == float("inf") else value


def chunk_line(index, group, chunk, column):
    stats = chunk.statistics
    has_bounds = stats is not None and stats.has_min_max
    return {
        "row_group": index,
        "row_count": str(group.num_rows),
        "name": chunk.path_in_schema,
        "min": cell(stats.min, column) if has_bounds else None,
        "max": cell(stats.max, column) if has_bounds else None,
        "null_count": None if stats is None else str(stats.null_count),
        "value_count": str(chunk.num_values),
        "bytes": str(chunk.total_compressed_size),
        "uncompressed": str(chunk.total_uncompressed_size),
        "group_bytes": str(sum(group.column(at).total_compressed_size for at in range(group.num_columns))),
        "codec": chunk.compression,
        "encodings": ", ".join(chunk.encodings),
    }


def write(path, options):
    pq.write_table(sample(), path, row_group_size=2, **options)
    footer = pq.read_metadata(path)
    columns = [footer.schema.column(at) for at in range(footer.num_columns)]
    groups = [footer.row_group(at) for at in range(footer.num_row_groups)]
    return {
        "writer": footer.created_by,
        "schema": str(footer.schema),
        "leaves": [[column.path, column.physical_type, column.logical_type.type] for column in columns],
        "chunks": [
            chunk_line(index, group, group.column(at), column)
            for index, group in enumerate(groups)
            for at, column in enumerate(columns)
        ],
    }


serve(write)
