"""Answers calls that arrive as JSON lines, so that an engine starts only once."""

import json
import os
import sys


def serve(*functions):
    by_name = {function.__name__: function for function in functions}
    # Libraries and the JVM print to standard output and could read standard input, so they get neither.
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    for line in requests:
        request = json.loads(line)
        try:
            reply = json.dumps({"result": by_name[request["name"]](**request["given"])}, allow_nan=False)
        except Exception as error:
            reply = json.dumps({"error": describe(error)})
        print(reply, file=replies, flush=True)


def describe(error):
    lines = f"{type(error).__name__}: {error}".splitlines()
    causes = [line for line in lines[8:] if line.startswith("Caused by")]
    return "\n".join(line[:600] for line in lines[:8] + causes)
