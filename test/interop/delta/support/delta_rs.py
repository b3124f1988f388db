"""delta-rs, through its own DataFusion scan, which skips files by their statistics."""

import pyarrow as pa
from cells import result_of
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from serve import serve


def engine(location, version=None):
    return QueryBuilder().register("t", DeltaTable(location, version=version))


def fetch(builder, text):
    return pa.table(builder.execute(text).read_all())


def read(location, version=None):
    return result_of(fetch(engine(location, version), "SELECT * FROM t"))


def matching_ids(location, conditions, version=None):
    builder = engine(location, version)

    def ids(condition):
        try:
            return fetch(builder, f"SELECT id FROM t WHERE {condition}")["id"].to_pylist()
        except Exception as error:
            return str(error)[:300]

    return [ids(condition) for condition in conditions]


def append(location, rows):
    schema = pa.schema(DeltaTable(location).schema().to_arrow())
    write_deltalake(location, pa.Table.from_pylist(rows, schema), mode="append")


def delete(location, condition):
    DeltaTable(location).delete(condition)


def rewrite(location):
    DeltaTable(location).update({"id": "id"})


def checkpoint(location):
    DeltaTable(location).create_checkpoint()


def vacuum(location):
    return DeltaTable(location).vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False, full=True)


def transaction_version(location, app):
    return DeltaTable(location).transaction_version(app)


serve(read, matching_ids, append, delete, rewrite, checkpoint, vacuum, transaction_version)
