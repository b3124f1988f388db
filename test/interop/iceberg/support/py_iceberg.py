"""PyIceberg: reads any metadata file, and writes tables through a SQL catalog."""

import decimal
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
from cells import result_of
from pyiceberg import expressions, types
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.schema import Schema
from pyiceberg.table import StaticTable
from serve import serve

OPERATORS = {
    "=": expressions.EqualTo,
    "<": expressions.LessThan,
    "<=": expressions.LessThanOrEqual,
    ">": expressions.GreaterThan,
    ">=": expressions.GreaterThanOrEqual,
    "IS NULL": expressions.IsNull,
    "IS NOT NULL": expressions.NotNull,
}

FROM_CELL = {
    types.LongType: int,
    types.FloatType: lambda cell: pa.scalar(float(cell), pa.float32()).as_py(),
    types.DoubleType: float,
    types.DecimalType: decimal.Decimal,
    types.BinaryType: bytes.fromhex,
    types.FixedType: bytes.fromhex,
    types.UUIDType: uuid.UUID,
    types.TimestamptzType: lambda cell: cell.replace("Z", "+00:00"),
}


def expression_of(table, test):
    name = ".".join(test["path"])
    if "value" not in test:
        return OPERATORS[test["operator"]](name)
    if test["value"] == "NaN":
        return expressions.IsNaN(name)
    convert = FROM_CELL.get(type(table.schema().find_type(name)), lambda cell: cell)
    return OPERATORS[test["operator"]](name, convert(test["value"]))


def snapshot_id_of(table, at):
    if at is None:
        return None
    if "ref" in at:
        return table.snapshot_by_name(at["ref"]).snapshot_id
    return int(at["id"]) if "id" in at else table.snapshot_as_of_timestamp(at["ms"]).snapshot_id


def read(file, at=None):
    table = StaticTable.from_metadata(file)
    return result_of(table.scan(snapshot_id=snapshot_id_of(table, at)).to_arrow())


def matching_ids(file, filters):
    """A filter that fails gives its error in place of ids, so that it does not hide the others."""
    table = StaticTable.from_metadata(file)

    def ids(test):
        try:
            return table.scan(expression_of(table, test), ("id",)).to_arrow()["id"].to_pylist()
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    return [ids(test) for test in filters]


def snapshots(file):
    chosen = ["committed_at", "snapshot_id", "parent_id", "operation"]
    found = StaticTable.from_metadata(file).inspect.snapshots().select(chosen)
    return result_of(found.set_column(0, chosen[0], found[0].cast(pa.timestamp("us", "UTC"))))


def parquet_codecs(file):
    tasks = StaticTable.from_metadata(file).scan().plan_files()
    return [pq.read_metadata(task.file.file_path).row_group(0).column(0).compression for task in tasks]


def write_copy(file, warehouse, partition_by, drop_ids):
    """Writes a new table with the schema and rows of another, a commit a row, then deletes some rows."""
    source = StaticTable.from_metadata(file)
    catalog = SqlCatalog("copies", uri=f"sqlite:///{warehouse}/catalog.db", warehouse=f"file://{warehouse}")
    catalog.create_namespace("db")
    table = catalog.create_table("db.copy", Schema(*source.schema().fields))
    with table.update_spec() as spec:
        for column, transform in partition_by:
            spec.add_field(column, transform)
    rows = source.scan().to_arrow()
    for index in range(rows.num_rows):
        table.append(rows.slice(index, 1))
    if drop_ids:
        table.delete(expressions.In("id", drop_ids))
    return table.location().removeprefix("file://")


serve(read, matching_ids, snapshots, parquet_codecs, write_copy)
