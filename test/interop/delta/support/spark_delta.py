"""Spark, and the parts of Delta's Scala library that Spark SQL does not reach."""

import parquet_forms
import spark
from pyspark.sql import SparkSession
from serve import serve


def create_generated(location, columns, generated, partitioning):
    session = SparkSession.active()
    tables = session._jvm.io.delta.tables.DeltaTable
    builder = tables.create(session._jsparkSession).location(location)
    for name, data_type in columns.items():
        column = tables.columnBuilder(session._jsparkSession, name).dataType(data_type)
        if name in generated:
            column = column.generatedAlwaysAs(generated[name])
        builder = builder.addColumn(column.build())
    builder.partitionedBy(session._jvm.PythonUtils.toSeq(partitioning)).execute()


def append_once(location, query, app, version):
    """Appends as a streaming writer does: not at all if the table has this transaction already."""
    writer = SparkSession.active().sql(query).write.format("delta").mode("append")
    writer.option("txnAppId", app).option("txnVersion", version).save(location)


def checksum_holds(location):
    """Whether Spark parsed the newest .crc file and found it equal to the state that it replays itself."""
    session = SparkSession.active()
    logs = session._jvm.org.apache.spark.sql.delta.DeltaLog
    logs.clearCache()
    snapshot = logs.forTable(session._jsparkSession, location).unsafeVolatileSnapshot()
    no_context = session._jvm.PythonUtils.toScalaMap({})
    return snapshot.checksumOpt().isDefined() and snapshot.validateChecksum(no_context)


serve(*spark.CALLS, *parquet_forms.CALLS, create_generated, append_once, checksum_holds)
