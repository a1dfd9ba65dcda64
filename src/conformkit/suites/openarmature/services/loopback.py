"""An HTTP server on a loopback port of its own, which can answer slowly, in pieces, or not to the end."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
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


class Listener(ThreadingTCPServer):
    """Serves at `address` until it is closed. Each connection has a thread, and carries one request.

    If a request cannot be read or its reply cannot be written, the connection breaks and `complain` is told why.
    """

    request_queue_size = socket.SOMAXCONN

    def __init__(self, respond: Respond, complain: Callable[[str], None]) -> None:
        super().__init__((_HOST, 0), BaseRequestHandler)
        self._port = self.server_address[1]
        self.address = f"http://{_HOST}:{self._port}"
        self._respond, self._complain = respond, complain
        self._closing = threading.Event()
        self._connections: set[socket.socket] = set()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def server_close(self) -> None:
        """Break off what is under way, and wait for every thread to end."""
        self._closing.set()
        socket.create_connection((_HOST, self._port)).close()  # Wakes the acceptor, sooner than polling would.
        self._acceptor.join()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        super().server_close()

    def _accept(self) -> None:
        while not self._closing.is_set():
            self.handle_request()

    def finish_request(self, request: socket.socket, client_address: object) -> None:  # type: ignore[override]
        self._connections.add(request)
        try:
            request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            if not self._closing.is_set():
                self._exchange(_Connection(request))
        except OSError:
            pass  # The client has left, as one that times out or is cancelled may.
        except Exception as error:
            self._complain(f"the kit cannot serve a request to {self.address}: {error}")
        finally:
            self._connections.discard(request)

    def _exchange(self, connection: "_Connection") -> None:
        if (request := connection.read()) is None:
            return
        reply = self._respond(request)
        if not self._closing.wait(reply.delay_ms / 1000) and reply.ends != "refused":
            connection.write(reply, has_body=request.method != "HEAD" and reply.status not in _WITHOUT_BODY)


class _Connection:
    def __init__(self, peer: socket.socket) -> None:
        self._peer = peer
        self._http = h11.Connection(h11.SERVER)

    def read(self) -> Request | None:
        """The request, or None if the client left before it had sent all of one."""
        if not isinstance(head := self._next(), h11.Request):
            return None
        if self._http.they_are_waiting_for_100_continue:
            self._send(h11.InformationalResponse(status_code=100, headers=[]))
        content = bytearray()
        while isinstance(event := self._next(), h11.Data):
            content += event.data
            if len(content) > MAX_BODY_BYTES:
                raise h11.RemoteProtocolError(f"its body is longer than the limit of {MAX_BODY_BYTES // 2**20} MiB")
        if event is None:
            return None
        headers: dict[str, str] = {}
        for name, value in ((name.decode(), value.decode("latin-1")) for name, value in head.headers):
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        return Request(head.method.decode(), head.target.decode(), headers, bytes(content))

    def write(self, reply: Reply, *, has_body: bool) -> None:
        """The body is sent in chunks, so that a client can tell one that was dropped from one that is complete."""
        own = [(name.encode(), value.encode()) for name, value in reply.headers.items() if name.lower() not in _FRAMING]
        self._send(h11.Response(status_code=reply.status, headers=[*own, (b"Connection", b"close")]))
        for chunk in reply.chunks if has_body else ():
            self._send(h11.Data(chunk.encode()))
        if reply.ends == "complete":
            self._send(h11.EndOfMessage())

    def _next(self) -> h11.Event | None:
        while not isinstance(event := self._http.next_event(), h11.Event):
            if not (data := self._peer.recv(2**16)):
                return None
            self._http.receive_data(data)
        return event

    def _send(self, event: h11.Event) -> None:
        self._peer.sendall(self._http.send(event) or b"")
