"""Runs a command, and writes its elapsed time, processor time and peak memory to a file. Node cannot read a child's usage."""

import json
import os
import subprocess
import sys
import threading
import time

report, limit, *command = sys.argv[1:]
started = time.perf_counter()
child = subprocess.Popen(command)
killer = threading.Timer(float(limit), child.kill)
killer.start()
_, status, usage = os.wait4(child.pid, 0)
seconds = time.perf_counter() - started
killer.cancel()
has_hung = seconds >= float(limit)
with open(report, "w") as file:
    json.dump(
        {
            "seconds": seconds,
            "hasHung": has_hung,
            "cpuSeconds": usage.ru_utime + usage.ru_stime,
            "peakBytes": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
        },
        file,
    )
sys.exit(0 if has_hung else os.waitstatus_to_exitcode(status))
