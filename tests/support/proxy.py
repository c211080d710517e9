"""A loopback proxy in front of an IMAP server, which loses the connection when told to."""

import re
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    host = "127.0.0.1"

    def __init__(self, target_port):
        super().__init__((self.host, 0), _Relay)
        self.port = self.server_address[1]
        self.target_port = target_port
        self.sent = bytearray()
        """All that clients have sent."""
        self.bytes_received = 0
        self.cuts = 0
        self.rewrite = lambda data: data
        """Applied to what clients send."""
        self.trap = None
        self.on_cut = lambda: None
        """Called while the client still waits. If it blocks, the server seems to have stalled."""

    def cut_after(self, command):
        """Once: the server carries out the next such command, and the client never hears."""
        self.trap = (command, True)

    def cut_before(self, command):
        """Once: the next such command never reaches the server."""
        self.trap = (command, False)


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        address = (self.server.host, self.server.target_port)
        with suppress(OSError), socket.create_connection(address) as upstream:
            for end in (self.request, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._relay(self.server, self.request, upstream)

    def _relay(self, proxy, client, upstream):
        doomed, withheld = None, b""
        while True:
            source = select.select([client, upstream], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is client:
                proxy.sent += data
                if proxy.trap and proxy.trap[0] in data:
                    (_, arrives), proxy.trap = proxy.trap, None
                    proxy.cuts += 1
                    if not arrives:
                        proxy.on_cut()
                        return
                    doomed = re.compile(rb"(?m)^%s " % re.escape(data.split()[0]))
                upstream.sendall(proxy.rewrite(data))
            elif doomed and not data.startswith(b"+"):  # APPEND waits for a go-ahead.
                withheld += data
                if doomed.search(withheld):
                    proxy.on_cut()
                    return
            else:
                proxy.bytes_received += len(data)
                client.sendall(data)


@contextmanager
def serving(server):
    """Runs any `socketserver` in a thread."""
    thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def cutting_proxy(target_port):
    """`with cutting_proxy(dovecot.port) as proxy`, then connect to `proxy.port` without TLS."""
    return serving(Proxy(target_port))
