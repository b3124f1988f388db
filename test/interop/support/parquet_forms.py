"""Parquet in the forms that Spark and pyarrow can be told to write, and Spark's own word on its legacy calendar."""

import glob
import os
import shutil
import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession


def write_with_spark(query, target, settings, options):
    """Writes one file, and returns the columns' types."""
    session = SparkSession.active()
    before = {key: session.conf.get(key) for key in settings}
    frame = session.sql(query).coalesce(1)
    with tempfile.TemporaryDirectory() as folder:
        try:
            for key, value in settings.items():
                session.conf.set(key, value)
            frame.write.options(**options).mode("overwrite").parquet(folder)
        finally:
            for key, value in before.items():
                session.conf.set(key, value)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copy(glob.glob(f"{folder}/*.parquet")[0], target)
    return {field.name: field.dataType.simpleString() for field in frame.schema}


ARROW_TYPES = {
    "json": pa.json_(),
    "dictionary": pa.dictionary(pa.int32(), pa.string()),
    "timestamp[ms, UTC]": pa.timestamp("ms", "UTC"),
}


def write_with_pyarrow(source, target, options, casts, keys):
    """Writes the rows of another file again, with some columns cast."""
    table = pq.read_table(source).replace_schema_metadata(keys)
    for name, kind in casts.items():
        column = table[name].cast(ARROW_TYPES[kind] if kind in ARROW_TYPES else kind, safe=False)
        table = table.set_column(table.schema.get_field_index(name), name, column)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    pq.write_table(table, target, **{"row_group_size": 2, **options})


def rebase_instants(instants):
    """For each zone that Java knows, what Spark makes of these microseconds in the legacy calendar."""
    jvm = SparkSession.active()._jvm
    rebase = jvm.org.apache.spark.sql.catalyst.util.RebaseDateTime.rebaseJulianToGregorianMicros
    zones = [*jvm.java.time.ZoneId.getAvailableZoneIds().toArray(), "Z", "+08:00", "GMT+08:00", "PST"]
    return {zone: [str(rebase(zone, int(micros))) for micros in instants] for zone in zones}


CALLS = (write_with_spark, write_with_pyarrow, rebase_instants)
