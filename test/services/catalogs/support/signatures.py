"""Prints the signature that botocore gives each of the requests on standard input."""

import json
import re
import sys

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

given = json.load(sys.stdin)
keys = given["keys"]
signer = SigV4Auth(Credentials(keys["accessKeyId"], keys["secretAccessKey"], keys["sessionToken"]), "s3tables", "eu-west-1")


def signature_of(method, url, headers, body):
    names = re.search(r"SignedHeaders=([^,]+)", headers["authorization"])[1].split(";")
    # The body is hashed here, whatever the request says that its hash is.
    request = AWSRequest(method, url, {name: headers[name] for name in names if name != "x-amz-content-sha256"}, body.encode())
    if "x-amz-content-sha256" in names:
        request.headers["x-amz-content-sha256"] = signer.payload(request)
    request.context["timestamp"] = headers["x-amz-date"]
    return signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


print(json.dumps([signature_of(**request) for request in given["requests"]]))
