"""An HTTP server on loopback that answers from a script, down to the byte, and counts its connections."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

DROP = "drop the connection"
STALL = "send nothing more"


def reply(body, status=200, **headers):
    """The bytes of a whole reply. A body that is not bytes goes as JSON."""
    content = body if isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode()
    return _head(status, {"Content_Type": "application/json", "Content_Length": len(content)} | headers) + content


def event_stream(*events, newline="\n"):
    """The bytes of a reply made of server-sent events. An event that is not text goes as JSON, named by its type."""
    frames = [_frame(event).replace("\n", newline).encode() for event in events]
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(frame), frame) for frame in frames)
    return _head(200, {"Content_Type": "text/event-stream", "Transfer_Encoding": "chunked"}) + chunks + b"0\r\n\r\n"


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n"


def _head(status, headers):
    lines = [f"HTTP/1.1 {status} Status", *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: dict
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)


@dataclass
class Server:
    """Each script answers one request: bytes, or a list of bytes, `DROP`, `STALL` and events to wait for."""

    scripts: list
    url: str = ""
    requests: list = field(default_factory=list)
    connections: list = field(default_factory=list)
    asked: asyncio.Event = field(default_factory=asyncio.Event)

    async def all_closed(self):
        """Return once every connection has ended. One that the client leaks never does."""
        async with asyncio.timeout(20):
            await asyncio.gather(*self.connections)

    async def converse(self, reader, writer):
        self.connections.append(asyncio.current_task())
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                self.requests.append(await _read_request(reader))
                self.asked.set()
                script = self.scripts.pop(0)
                if not await _play(script if isinstance(script, list) else [script], reader, writer):
                    break
        writer.close()


async def _read_request(reader):
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
    method, path, _ = first.split()
    return Received(method, path, headers, await reader.readexactly(int(headers.get("content-length", 0))))


async def _play(script, reader, writer):
    """Whether the connection is still open afterwards."""
    for step in script:
        if step is STALL:
            await reader.read()
        if step is STALL or step is DROP:
            return False
        if isinstance(step, asyncio.Event):
            await step.wait()
        else:
            writer.write(step)
            # Turns of the loop for the client to read this piece before the next one is written.
            for _ in range(8):
                await asyncio.sleep(0)
    return True


@asynccontextmanager
async def serving(*scripts):
    """A running server. Leaving the block fails if a connection to it is still open."""
    server = Server(list(scripts))
    async with await asyncio.start_server(server.converse, "127.0.0.1", 0) as listener:
        server.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        try:
            yield server
            await server.all_closed()
        finally:
            for connection in server.connections:
                connection.cancel()
