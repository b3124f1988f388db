"""moto's Glue on 127.0.0.1. It prints its port, and ends with its input."""

import logging
import sys
import threading

from moto.core.exceptions import JsonRESTError
from moto.glue.responses import GlueResponse
from moto.server import ThreadedMotoServer

update_table = GlueResponse.update_table
one_at_a_time = threading.Lock()


def update_table_if_unchanged(self):
    """moto counts a table's versions but ignores the VersionId of an update, which AWS checks."""
    with one_at_a_time:
        name = self._get_param("TableInput")["Name"]
        stored = self.glue_backend.get_table(self._get_param("DatabaseName"), name).as_dict()
        if self._get_param("VersionId") not in (None, stored["VersionId"]):
            raise JsonRESTError("ConcurrentModificationException", "The table has another version.")
        return update_table(self)


GlueResponse.update_table = update_table_if_unchanged
logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
server.start()
print("Listening on http://%s:%d" % server.get_host_and_port(), flush=True)
sys.stdin.read()
