"""Counts up through the gateway, and sees its own write in a watch. It needs only Python 3.

Usage: QUORATE_TOKEN=... python3 counter.py [http://127.0.0.1:26090]
"""

import json
import os
import sys
import uuid
from urllib.parse import urlencode
from urllib.request import Request, urlopen

GATEWAY = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:26090"
TOKEN = os.environ.get("QUORATE_TOKEN") or sys.exit(
    "Set QUORATE_TOKEN to what ~/.quorate/gateway-token holds."
)
AUTHORIZATION = {"Authorization": "Bearer " + TOKEN}


def txn(body: dict[str, list[dict[str, str]]], request_id: str) -> int:
    """Returns the height at which the transaction took effect."""
    headers = {**AUTHORIZATION, "Idempotency-Key": request_id}
    with urlopen(
        Request(f"{GATEWAY}/v1/txn", json.dumps(body).encode(), headers)
    ) as reply:
        return int(json.load(reply)["height"])


count_up = {
    "if": [{"key": "python/count", "test": "absent"}],
    "then": [{"op": "put", "key": "python/count", "value": "1"}],
    "else": [{"op": "run", "call": "increment(python/count)"}],
}
request_id = str(uuid.uuid4())
height = txn(count_up, request_id)
# After a lost reply, send the same request again. It has no second effect.
txn(count_up, request_id)

with urlopen(
    Request(
        f"{GATEWAY}/v1/get?" + urlencode({"key": "python/count"}), headers=AUTHORIZATION
    )
) as reply:
    print("count:", json.load(reply)["value"])

watch = f"{GATEWAY}/v1/watch?" + urlencode({"prefix": "python", "from": height})
with urlopen(Request(watch, headers=AUTHORIZATION)) as events:
    change = next(json.loads(line[5:]) for line in events if line.startswith(b"data:"))
    print("watched:", change["key"], "=", change["value"])
