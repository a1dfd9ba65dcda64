"""The toy spec's stdio driver. Its arguments are quirks that it always has, and `act` is a fault in one case."""

import json
import os
import sys
import time

QUIRKS = sys.argv[1:]


def send(message):
    print(json.dumps(message), flush=True)


def flood(descriptor, chunks):
    for _ in range(chunks):
        os.write(descriptor, b"x" * 2**16)


def hang(request):
    """Never answer. With a `note`, start a second process, and hold that named pipe open in both."""
    if note := request["scenario"].get("note"):
        pipe = os.open(note, os.O_WRONLY)
        if os.fork():
            os.write(pipe, b"hanging\n")
    time.sleep(600)


def abandon(_):
    if not os.fork():
        time.sleep(600)
    os._exit(4)


ACTS = {
    "exit": lambda _: sys.exit("last words"),
    "abandon": abandon,
    "hang": hang,
    "garbage": lambda _: print("debug: \x1b[31mhello"),
    "flood": lambda _: flood(1, 10**9),
    "chatter": lambda _: flood(2, 100),
    "wrong id": lambda request: send({"type": "observation", "id": request["id"] + 1, "observation": {"n": 1}}),
}
REPLIES = {
    "decline": {"type": "unsupported", "message": "not today"},
    "break": {"type": "error", "message": "no such store", "category": "harness_primitive_missing"},
}


def observe(scenario):
    said = scenario.get("say", {})
    if "superstitious" in QUIRKS and "items" in said:
        return {**said, "items": [item for item in said["items"] if item != 13]}
    return {**said, "pid": os.getpid()} if "pid" in QUIRKS else said


def main():
    sys.stdin.readline()
    if "stillborn" in QUIRKS:
        sys.exit("no licence file")
    ready = {"name": "toy", "version": "1", "specs": {"toy": "1"}, "capabilities": ["echo"]}
    send({"type": "ready", "protocol": 3 if "future" in QUIRKS else 1, **ready})
    for line in sys.stdin:
        request = json.loads(line)
        act = request["scenario"].get("act")
        if act in ACTS and "steady" not in QUIRKS:
            ACTS[act](request)
        reply = REPLIES.get(act) or {"type": "observation", "observation": observe(request["scenario"])}
        send({**reply, "id": request["id"]})
        if "once" in QUIRKS:
            return


main()
