"""Arrow tables in the JSON form that Lakescope gives results, with nothing rounded."""

import datetime
import math
import struct

import pyarrow as pa

DIGITS = {"us": 6, "ns": 9}
EPOCH = datetime.datetime(1970, 1, 1)


def result_of(table):
    columns = [[cell_of(value) for value in column] for column in table.columns]
    return {"columns": table.column_names, "rows": list(zip(*columns))}


def cell_of(value):
    if not value.is_valid:
        return None
    kind = value.type
    if pa.types.is_struct(kind):
        return {field.name: cell_of(value[index]) for index, field in enumerate(kind)}
    if pa.types.is_map(kind):
        return [{"key": cell_of(entry[0]), "value": cell_of(entry[1])} for entry in value.values]
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return [cell_of(item) for item in value.values]
    if pa.types.is_timestamp(kind):
        return instant(value).isoformat() + fraction(value) + ("Z" if kind.tz else "")
    if pa.types.is_time(kind):
        return instant(value).time().isoformat() + fraction(value)

    plain = value.as_py()
    if pa.types.is_floating(kind):
        return float_cell(plain, pa.types.is_float32(kind))
    if pa.types.is_decimal(kind):
        return format(plain, "f")
    if isinstance(plain, bytes):
        return plain.hex()
    return plain if isinstance(plain, int) and not pa.types.is_int64(kind) else str(plain)


def instant(value):
    return EPOCH + datetime.timedelta(seconds=value.value // 10 ** DIGITS[value.type.unit])


def fraction(value):
    digits = DIGITS[value.type.unit]
    return f".{value.value % 10**digits:0{digits}}"


def float_cell(number, is_single):
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    if not is_single:
        return number
    # The shortest decimal that reads back as the same 32-bit float.
    candidates = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next(short for short in candidates if struct.unpack("f", struct.pack("f", short))[0] == number)
