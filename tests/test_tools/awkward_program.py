"""A tool server on standard input and output that misbehaves on request: awkward_program.py MOOD

It speaks the protocol by hand, since the SDK would not let it do these things.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

MOOD = sys.argv[1]
TOOLS = ("environment", "die", "hang", "babble", "write")


def hang():
    threading.Event().wait(120)


def answer(method, params):
    if method == MOOD:
        hang()
    if method == "initialize":
        return {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "awkward", "version": "1"},
        }
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}
    with Path("calls").open("a") as calls:
        print(params["name"], file=calls)
    if params["name"] == "die":
        sys.exit("Error: out of memory")
    if params["name"] == "babble":
        return {"content": 7}
    if params["name"] == "hang":
        hang()
    return {"content": [{"type": "text", "text": json.dumps(dict(os.environ))}]}


print("\x1b[2Jstarting up", file=sys.stderr, flush=True)
print("A banner that is no message", flush=True)
if MOOD == "crash":
    sys.exit(f"Error: the key {os.environ['API_KEY']} was refused")
helper = subprocess.Popen(
    [sys.executable, "-S", "-c", "import threading; threading.Event().wait(120)"]
)
with Path("pids").open("a") as pids:
    print(os.getpid(), helper.pid, file=pids)
if MOOD == "initialize":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        reply = {"jsonrpc": "2.0", "id": message["id"]}
        if message["method"] in ("initialize", "tools/list", "tools/call"):
            reply["result"] = answer(message["method"], message.get("params"))
        else:
            reply["error"] = {"code": -32601, "message": "Method not found"}
        print(json.dumps(reply), flush=True)
