"""Downloads, by the real hub client in a child process, from a hub on loopback."""

import contextlib
import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from speech.models import fetched_megabytes
from tests.support.waiting import free_port

WEIGHTS = bytes(range(256)) * 48_000
PROGRAM = """
import hashlib, sys
from speech.models import fetch_model
from speech.protocols import SpeechError
try:
    print(hashlib.sha256(fetch_model("example/model", sys.argv[1]).read_bytes()).hexdigest())
except SpeechError as error:
    sys.exit(str(error))
"""
DIGEST = hashlib.sha256(WEIGHTS).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.command)
        if not self.path.endswith("/example/model/resolve/main/weights.bin"):
            self.send_error(404)
            return b""
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")[0])
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(WEIGHTS) - 1}/{len(WEIGHTS)}")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{DIGEST}"')
        self.send_header("Content-Length", str(self.server.length - start))
        self.end_headers()
        return WEIGHTS[start:]

    def do_GET(self):
        body = self.do_HEAD()
        if body and self.server.interruptions:
            self.wfile.write(body[:-1000])
            self.server.interruptions.pop()()
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.interruptions, server.length = [], [], len(WEIGHTS)

    def start(name="weights.bin", port=server.server_port, stderr=subprocess.PIPE, **settings):
        # Without SYSTEMROOT, Windows gives a program no network.
        needed = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        settings |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
        return subprocess.Popen(
            [sys.executable, "-c", PROGRAM, name],
            env={**needed, "HF_HUB_DISABLE_TELEMETRY": "1", **settings},
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )

    server.start = start
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_model_is_announced_once_and_then_reused_with_no_request(hub):
    out, err = hub.start().communicate()
    assert out.strip() == DIGEST
    assert "Downloading example/model/weights.bin (12 MB)" in err
    hub.requests.clear()
    assert hub.start().communicate() == (f"{DIGEST}\n", "")
    assert hub.requests == []


@pytest.mark.posix
def test_a_terminal_shows_a_progress_bar(hub):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    child = hub.start(stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    assert child.communicate()[0].strip() == DIGEST
    assert b"100%" in shown


@pytest.mark.parametrize("settings", [{}, {"HF_HUB_DISABLE_SYMLINKS": "1"}])
def test_a_whole_file_counts_once_towards_progress(hub, tmp_path, monkeypatch, settings):
    assert hub.start(**settings).communicate()[0].strip() == DIGEST
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    assert fetched_megabytes("example/*") == 12


def test_a_killed_download_is_not_mistaken_for_the_model_and_its_part_goes_first(hub, tmp_path):
    hub.interruptions.append(lambda: killed.kill())
    killed = hub.start()
    assert killed.communicate()[0] == ""
    (part,) = tmp_path.rglob("*.incomplete")
    kept = []
    hub.interruptions.append(lambda: kept.append(part.exists()))
    assert hub.start().communicate()[0].strip() == DIGEST
    assert kept == [False], "the connection was cut once, and taken up again"
    assert not list(tmp_path.rglob("*.incomplete"))


def test_a_model_that_does_not_fit_is_refused_before_it_fills_the_disk(hub):
    hub.length = 2**60
    (line,) = hub.start().communicate()[1].splitlines()
    assert "the disk is full. Make room in" in line
    assert hub.requests == ["HEAD"]


def test_no_network_is_one_line_that_names_the_fix(hub):
    (line,) = hub.start(port=free_port()).communicate()[1].splitlines()
    assert "example/model" in line
    assert "Connect to the internet" in line


def test_a_model_that_the_hub_lacks_is_one_line(hub):
    (line,) = hub.start("other.bin").communicate()[1].splitlines()
    assert "does not offer it" in line
