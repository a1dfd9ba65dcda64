"""HTTP servers on loopback ports of their own, which can answer slowly, in pieces, or not to the end."""

import asyncio
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple, TypeAlias

import h11

from conformkit.suites.openarmature.plan.providers import Reply

MAX_BODY_BYTES = 16 * 2**20

_HOST = "127.0.0.1"
_FRAMING = ("connection", "content-length", "transfer-encoding")
_WITHOUT_BODY = (204, 304)


class Request(NamedTuple):
    """`target` is the path with its query. Header names are in lower case."""

    method: str
    target: str
    headers: dict[str, str]
    content: bytes


Respond: TypeAlias = Callable[[Request], Reply]


class Loopback:
    """Ports that one thread serves, so that requests which are sent side by side are answered in the order of sending.

    A connection carries one request. If that cannot be read or its reply cannot be written, `complain` is told why.
    """

    def __init__(self, complain: Callable[[str], None]) -> None:
        self._complain = complain
        self._ports: dict[socket.socket, Respond] = {}
        self._peers: set[socket.socket] = set()

    def listen(self, respond: Respond) -> str:
        """Open a port, and return its URL."""
        port = socket.create_server((_HOST, 0), backlog=socket.SOMAXCONN)
        port.setblocking(False)
        self._ports[port] = respond
        return f"http://{_HOST}:{port.getsockname()[1]}"

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Answer on the ports that are open. At the end, whatever is under way is broken off."""
        with closing(asyncio.SelectorEventLoop()) as loop:
            over = asyncio.Event()
            thread = threading.Thread(target=loop.run_until_complete, args=[self._serve_until(over)], daemon=True)
            thread.start()
            try:
                yield
            finally:
                loop.call_soon_threadsafe(over.set)
                thread.join()

    def close(self) -> None:
        for each in (*self._ports, *self._peers):
            each.close()

    async def _serve_until(self, over: asyncio.Event) -> None:
        async with asyncio.TaskGroup() as tasks:
            for port, respond in self._ports.items():
                tasks.create_task(self._accept(port, respond, tasks))
            await over.wait()
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()

    async def _accept(self, port: socket.socket, respond: Respond, tasks: asyncio.TaskGroup) -> None:
        try:
            while True:
                peer, _ = await asyncio.get_running_loop().sock_accept(port)
                self._peers.add(peer)
                tasks.create_task(self._exchange(peer, respond))
        except OSError as error:
            self._complain(f"the kit cannot take another connection: {error}")
            port.close()

    async def _exchange(self, peer: socket.socket, respond: Respond) -> None:
        try:
            connection = _Connection(peer)
            if request := await connection.read():
                await connection.write(respond(request), request.method)
        except OSError:
            pass  # The client has left, as one that times out or is cancelled may.
        except Exception as error:
            self._complain(f"the kit cannot serve a request: {error}")
        self._peers.discard(peer)
        peer.close()


class _Connection:
    def __init__(self, peer: socket.socket) -> None:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._peer = peer
        self._loop = asyncio.get_running_loop()
        self._http = h11.Connection(h11.SERVER)

    async def read(self) -> Request | None:
        """The request, or None if the client left before it had sent all of one."""
        if not isinstance(head := await self._next(), h11.Request):
            return None
        if self._http.they_are_waiting_for_100_continue:
            await self._send(h11.InformationalResponse(status_code=100, headers=[]))
        content = bytearray()
        while isinstance(event := await self._next(), h11.Data):
            content += event.data
            if len(content) > MAX_BODY_BYTES:
                raise ValueError(f"its body is longer than the limit of {MAX_BODY_BYTES // 2**20} MiB")
        if event is None:
            return None
        headers: dict[str, str] = {}
        for name, value in ((name.decode(), value.decode("latin-1")) for name, value in head.headers):
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        return Request(head.method.decode(), head.target.decode(), headers, bytes(content))

    async def write(self, reply: Reply, method: str) -> None:
        """The body is sent in chunks, so that a client can tell one that was dropped from one that is complete."""
        await asyncio.sleep(reply.delay_ms / 1000)
        if reply.ends == "refused":
            return
        own = [(name.encode(), value.encode()) for name, value in reply.headers.items() if name.lower() not in _FRAMING]
        await self._send(h11.Response(status_code=reply.status, headers=[*own, (b"Connection", b"close")]))
        for chunk in () if method == "HEAD" or reply.status in _WITHOUT_BODY else reply.chunks:
            await self._send(h11.Data(chunk.encode()))
        if reply.ends == "complete":
            await self._send(h11.EndOfMessage())

    async def _next(self) -> h11.Event | None:
        while not isinstance(event := self._http.next_event(), h11.Event):
            if not (data := await self._loop.sock_recv(self._peer, 2**16)):
                return None
            self._http.receive_data(data)
        return event

    async def _send(self, event: h11.Event) -> None:
        await self._loop.sock_sendall(self._peer, self._http.send(event) or b"")
