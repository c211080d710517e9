"""What the doubles of HTTP APIs share: loopback, a record of requests, and faults on demand.

A subclass writes `answer(request)`, and is used as a context manager.
"""

import json
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    body: Any = b""
    """Bytes, text, or else what is sent as JSON."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class WebService(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.instead = []
        """Replies that the next requests get, without the service acting."""
        self.cut_after = None
        """A test of a request. The next that passes is acted on, and its reply never arrives."""
        self.down = False
        self.clock = time.time
        """For the Date of its replies."""
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        raise NotImplementedError

    def reply_to(self, request):
        with self._lock:
            if self.down:
                return None
            self.requests.append(request)
            if self.instead:
                return self.instead.pop(0)
            reply = self.answer(request)
            if self.cut_after and self.cut_after(request):
                self.cut_after = None
                return None
            return reply


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def respond(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        if (reply := self.server.reply_to(request)) is None:
            return
        body, headers = reply.body, reply.headers
        if not isinstance(body, bytes | str):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.clock())

    def log_message(self, *_):
        pass
