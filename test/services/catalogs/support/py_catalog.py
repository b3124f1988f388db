"""PyIceberg, as a reader and a second writer of a catalog's tables."""

import functools
import json

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from pyiceberg.exceptions import CommitFailedException
from pyiceberg.table import StaticTable
from serve import serve


@functools.cache
def connected(settings):
    return load_catalog(**json.loads(settings))


def catalog_of(settings):
    return connected(json.dumps(settings))


def ids_in(table):
    return sorted(table.scan(selected_fields=("id",)).to_arrow()["id"].to_pylist())


def read(settings, name):
    return ids_in(catalog_of(settings).load_table(name))


def read_file(file):
    return ids_in(StaticTable.from_metadata(file))


def create(settings, name):
    catalog = catalog_of(settings)
    catalog.create_namespace_if_not_exists(tuple(name.split(".")[:-1]))
    catalog.create_table(name, pa.schema([("id", pa.int32())]))


def append(settings, name, ids):
    """One commit for each id."""
    for id in ids:
        while True:
            try:
                catalog_of(settings).load_table(name).append(pa.table({"id": pa.array([id], pa.int32())}))
                break
            except CommitFailedException:
                pass


serve(read, read_file, create, append)
