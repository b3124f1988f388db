"""The filtered aggregate by PyIceberg or by delta-rs, printed as the command line prints it."""

import json
import sys
import time


def by_pyiceberg(table, condition, _query):
    from pyiceberg.table import StaticTable

    started = time.perf_counter()
    scan = StaticTable.from_metadata(table).scan(row_filter=condition, selected_fields=("country", "amount"))
    totals = scan.to_arrow().group_by("country").aggregate([([], "count_all"), ("amount", "sum")])
    return totals.select(["country", "count_all", "amount_sum"]).sort_by("country").columns, started


def by_delta_rs(table, _condition, query):
    from deltalake import DeltaTable, QueryBuilder

    started = time.perf_counter()
    return QueryBuilder().register("t", DeltaTable(table)).execute(query).read_all().columns, started


table_format, *arguments = sys.argv[1:]
columns, started = {"iceberg": by_pyiceberg, "delta": by_delta_rs}[table_format](*arguments)
if table_format == "delta":
    import pyarrow

    columns = [pyarrow.chunked_array(column) for column in columns]
rows = [[str(cell) for cell in row] for row in zip(*(column.to_pylist() for column in columns))]
print(json.dumps({"rows": rows, "seconds": time.perf_counter() - started}))
