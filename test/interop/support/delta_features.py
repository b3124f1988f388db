"""Prints whether delta-rs reads, and appends to, a table whose protocol lists each feature."""

import json
import sys
import tempfile

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

ROWS = pa.table({"a": [1]})


def works(action):
    try:
        action()
    except Exception as error:
        if "Unsupported table features" not in str(error):
            raise
        return False
    return True


def tried(feature, is_for_readers):
    with tempfile.TemporaryDirectory() as folder:
        write_deltalake(folder, ROWS)
        needed = ["domainMetadata"] if feature in ("rowTracking", "clustering") else []
        protocol = {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": [feature, *needed]}
        if is_for_readers:
            protocol |= {"minReaderVersion": 3, "readerFeatures": [feature]}
        if feature != "delta":
            with open(f"{folder}/_delta_log/{1:020}.json", "w") as commit:
                commit.write(json.dumps({"protocol": protocol}) + "\n")
        read = works(lambda: DeltaTable(folder).to_pyarrow_table(engine="datafusion"))
        write = works(lambda: write_deltalake(folder, ROWS, mode="append"))
        return {"read": read, "write": write} if is_for_readers else {"write": write}


print(json.dumps({name: tried(name, "read" in claim) for name, claim in json.loads(sys.argv[1]).items()}))
