"""Plans a filtered scan with PyIceberg, and prints the files that it would read."""

import sys

from pyiceberg.table import StaticTable

metadata_file, condition = sys.argv[1:]
for task in StaticTable.from_metadata(metadata_file).scan(row_filter=condition).plan_files():
    print(task.file.file_path)
