"""Prints the files that delta-rs would read for a condition."""

import json
import sys
import time

from deltalake import DeltaTable

table, condition = sys.argv[1:]
started = time.perf_counter()
files = DeltaTable(table).file_uris(file_pruning_predicate=condition)
print(json.dumps({"files": files, "seconds": time.perf_counter() - started}))
