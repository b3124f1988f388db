"""Compacts a table with delta-rs, with Lakescope's codec, level and target size."""

import json
import sys
import time

from deltalake import DeltaTable, WriterProperties

started = time.perf_counter()
properties = WriterProperties(compression="ZSTD", compression_level=3)
DeltaTable(sys.argv[1]).optimize.compact(target_size=2**30, writer_properties=properties)
print(json.dumps({"seconds": time.perf_counter() - started}))
