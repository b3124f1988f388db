"""One local Spark session. Run by itself it serves SQL; a format's script imports it and adds calls."""

import pyarrow as pa
from cells import result_of
from pyspark.sql import SparkSession
from serve import serve


def start(config):
    builder = SparkSession.builder
    for key, value in config.items():
        builder = builder.config(key, value)
    builder.getOrCreate().sparkContext.setLogLevel("OFF")


def run(statements):
    for statement in statements:
        SparkSession.active().sql(statement)


def query(text):
    # toArrow() ends with a cast that fails on a required member of a null struct.
    batches = SparkSession.active().sql(text)._collect_as_arrow(empty_list_if_zero_records=False)
    return result_of(pa.Table.from_batches(batches))


def stop():
    SparkSession.active().stop()


CALLS = (start, run, query, stop)

if __name__ == "__main__":
    serve(*CALLS)
