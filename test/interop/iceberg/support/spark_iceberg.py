"""Spark, and the parts of Iceberg's Java library that Spark SQL does not reach."""

import uuid

import parquet_forms
import spark
from pyspark.sql import SparkSession
from serve import serve


def load(location):
    session = SparkSession.active()
    iceberg = session._jvm.org.apache.iceberg
    return iceberg, iceberg.hadoop.HadoopTables(session._jsc.hadoopConfiguration()).load(location)


def java_array(element_type, items):
    array = SparkSession.active().sparkContext._gateway.new_array(element_type, len(items))
    for index, item in enumerate(items):
        array[index] = item
    return array


def record_of(iceberg, struct_type, cells):
    """Py4J passes a small integer as an Integer, so the cells may be only ints, strings and structs."""
    record = iceberg.data.GenericRecord.create(struct_type)
    for name, cell in cells.items():
        is_struct = isinstance(cell, dict)
        record.setField(name, record_of(iceberg, struct_type.fieldType(name), cell) if is_struct else cell)
    return record


def delete_equal(location, columns, keys, partition=None, file_format="parquet"):
    """Commits an equality delete file. With no partition it is written under spec 0, which must have no fields."""
    jvm = SparkSession.active()._jvm
    iceberg, table = load(location)
    schema = table.schema().select(columns)
    ids = [schema.findField(name).fieldId() for name in columns]
    factory = (
        iceberg.data.GenericFileWriterFactory.Builder(table)
        .deleteFileFormat(iceberg.FileFormat.fromString(file_format))
        .equalityFieldIds(java_array(jvm.int, ids))
        .equalityDeleteRowSchema(schema)
        .build()
    )
    file = table.io().newOutputFile(f"{table.location()}/data/{uuid.uuid4()}.{file_format}")
    spec = table.spec() if partition else table.specs().get(0)
    writer = factory.newEqualityDeleteWriter(
        iceberg.encryption.EncryptedFiles.plainAsEncryptedOutput(file),
        spec,
        record_of(iceberg, spec.partitionType(), partition) if partition else None,
    )
    for key in keys:
        writer.write(record_of(iceberg, schema.asStruct(), key))
    writer.close()
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit()


def java_text(location):
    """Each row as Java prints its values, read without Spark and so without Spark's limits on types."""
    iceberg, table = load(location)
    records = iceberg.data.IcebergGenerics.read(table).build().iterator()
    return sorted(record.toString() for record in records)


serve(*spark.CALLS, *parquet_forms.CALLS, delete_equal, java_text)
