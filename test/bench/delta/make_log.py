"""Writes a Delta table's log: a checkpoint of many files, laid out as Spark's and delta-rs's are, then commits.

Only the first data files are written, since neither planning nor a first page may open the rest.
"""

import json
import random
import sys
import uuid
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

root, file_count, commit_count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])

ROWS, WRITTEN_FILES, FILES_A_DAY, ROWS_IN_GROUP = 1000, 10, 500, 1_048_576
CHECKPOINT_VERSION, MOMENT_MS = 10, 1_767_225_600_000
START = datetime(2020, 1, 1, tzinfo=timezone.utc)
COLUMNS = {
    "id": "long",
    "event_ts": "timestamp",
    "user_id": "long",
    "session": "string",
    "country": "string",
    "kind": "string",
    "amount": "double",
    "quantity": "integer",
    "score": "double",
    "url": "string",
}
rng = random.Random(9)


def bounds_of(number):
    first = START + timedelta(days=number / FILES_A_DAY)
    last = first + timedelta(seconds=rng.randrange(60, 170))
    lower = [number * ROWS, first, rng.randrange(10**4), f"00{rng.getrandbits(56):014x}", "AR", "click"]
    lower += [round(rng.random(), 2), 1, rng.random() / 100, f"/catalog/a/{rng.randrange(10**6)}"]
    upper = [(number + 1) * ROWS - 1, last, 10**7 - rng.randrange(10**4), f"ff{rng.getrandbits(56):014x}", "ZA"]
    upper += ["view", round(900 + 100 * rng.random(), 2), rng.randrange(40, 50), 1 - rng.random() / 100]
    return lower, upper + [f"/search/z/{rng.randrange(10**6)}"]


def write_data(path, lower, upper):
    columns = {name: [low] * (ROWS - 1) + [high] for name, low, high in zip(COLUMNS, lower, upper)}
    columns["id"] = range(lower[0], upper[0] + 1)
    columns["quantity"] = pa.array(columns["quantity"], pa.int32())
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table(columns), path)
    return path.stat().st_size


def add_of(number):
    lower, upper = bounds_of(number)
    day = lower[1].date().isoformat()
    path = f"day={day}/part-00000-{uuid.UUID(int=rng.getrandbits(128), version=4)}.c000.snappy.parquet"
    size = write_data(root / path, lower, upper) if number < WRITTEN_FILES else rng.randrange(40_000, 60_000)
    for values in (lower, upper):
        values[1] = values[1].isoformat(timespec="milliseconds").replace("+00:00", "Z")
    stats = {
        "numRecords": ROWS,
        "minValues": dict(zip(COLUMNS, lower)),
        "maxValues": dict(zip(COLUMNS, upper)),
        "nullCount": dict.fromkeys(COLUMNS, 0),
    }
    return {
        "path": path,
        "partitionValues": {"day": day},
        "size": size,
        "modificationTime": MOMENT_MS + number,
        "dataChange": False,
        "stats": json.dumps(stats, separators=(",", ":")),
    }


def struct(**members):
    return pa.struct(members.items())


TEXT, INT, LONG, FLAG = pa.string(), pa.int32(), pa.int64(), pa.bool_()
TEXTS, LIST = pa.map_(TEXT, TEXT), pa.list_(TEXT)
VECTOR = struct(storageType=TEXT, pathOrInlineDv=TEXT, offset=INT, sizeInBytes=INT, cardinality=LONG)
FILE = dict(path=TEXT, partitionValues=TEXTS, size=LONG, dataChange=FLAG, deletionVector=VECTOR, baseRowId=LONG)
CHECKPOINT = pa.schema(
    {
        "txn": struct(appId=TEXT, version=LONG, lastUpdated=LONG),
        "add": struct(**FILE, modificationTime=LONG, tags=TEXTS, stats=TEXT),
        "remove": struct(**FILE, deletionTimestamp=LONG, extendedFileMetadata=FLAG),
        "metaData": struct(
            id=TEXT,
            name=TEXT,
            description=TEXT,
            format=struct(provider=TEXT, options=TEXTS),
            schemaString=TEXT,
            partitionColumns=LIST,
            configuration=TEXTS,
            createdTime=LONG,
        ),
        "protocol": struct(minReaderVersion=INT, minWriterVersion=INT, readerFeatures=LIST, writerFeatures=LIST),
        "domainMetadata": struct(domain=TEXT, configuration=TEXT, removed=FLAG),
    }
)

fields = [
    {"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in {**COLUMNS, "day": "date"}.items()
]
definition = [
    {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}},
    {
        "metaData": {
            "id": str(uuid.UUID(int=9, version=4)),
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": ["day"],
            "configuration": {},
            "createdTime": MOMENT_MS,
        }
    },
]

log = root / "_delta_log"
log.mkdir()
batches, paths = [pa.RecordBatch.from_pylist(definition, CHECKPOINT)], []
for start in range(0, file_count, 10_000):
    adds = [add_of(number) for number in range(start, min(start + 10_000, file_count))]
    paths += [(add["path"], add["partitionValues"], add["size"]) for add in adds]
    batches.append(pa.RecordBatch.from_pylist([{"add": add} for add in adds], CHECKPOINT))
checkpoint = log / f"{CHECKPOINT_VERSION:020}.checkpoint.parquet"
pq.write_table(pa.Table.from_batches(batches), checkpoint, row_group_size=ROWS_IN_GROUP, store_schema=False)
(log / "_last_checkpoint").write_text(json.dumps({"version": CHECKPOINT_VERSION, "size": file_count + 2}))

# Each commit adds two files, and every tenth also removes one that the checkpoint lists.
removable = rng.sample(paths[WRITTEN_FILES:], commit_count // 10)
for step in range(commit_count + 1):
    actions = [{"commitInfo": {"timestamp": MOMENT_MS + step, "operation": "WRITE", "engineInfo": "bench"}}]
    if step > 0:
        actions += [{"add": {**add_of(file_count + 2 * step + n), "dataChange": True}} for n in (-2, -1)]
    if step > 0 and step % 10 == 0:
        path, partition, size = removable.pop()
        gone = {"path": path, "partitionValues": partition, "size": size, "extendedFileMetadata": True}
        actions.append({"remove": {**gone, "deletionTimestamp": MOMENT_MS + step, "dataChange": True}})
    lines = [json.dumps(action, separators=(",", ":")) + "\n" for action in actions]
    (log / f"{CHECKPOINT_VERSION + step:020}.json").write_text("".join(lines))
