"""Compacts the table db.t of a warehouse with Spark, in local mode on every core."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from pyspark.sql import SparkSession

table_format, table = sys.argv[1], Path(sys.argv[2])
SETTINGS = {
    "iceberg": {
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(table.parent.parent),
    },
    "delta": {
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.parquet.compression.codec": "zstd",
        "spark.databricks.delta.snapshotPartitions": str(os.cpu_count()),
    },
}
STATEMENTS = {"iceberg": "CALL lake.system.rewrite_data_files('db.t')", "delta": f"OPTIMIZE delta.`{table}`"}

with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    local = {
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": os.path.join(os.environ["LAKESCOPE_SPARK_JARS"], "*"),
        "spark.local.dir": scratch,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.config(map=local | SETTINGS[table_format]).getOrCreate()
    started = time.perf_counter()
    spark.sql(STATEMENTS[table_format]).collect()
    print(json.dumps({"seconds": time.perf_counter() - started}))
    jvm = spark.sparkContext._gateway.proc
    spark.stop()
    # Its time and memory count only once it has been waited for. It ends when its input does.
    jvm.stdin.close()
    jvm.wait()
