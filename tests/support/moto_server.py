"""moto's server on loopback."""

import logging
import threading
from contextlib import contextmanager
from functools import cache

from moto.core.model_instances import reset_model_data
from moto.moto_api._internal import moto_api_backend
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

REGION = "us-east-1"

# An app holds only routes, which are slow to compile.
_app_of = cache(create_backend_app)


def one_at_a_time(app):
    """moto has no locks, where the real services make each request atomic."""
    lock = threading.Lock()

    def serve(environ, start_response):
        with lock:
            return list(app(environ, start_response))

    return serve


@contextmanager
def moto_server(front=lambda app: app):
    """Yields its address. `front` wraps its WSGI app. moto's state is global, so one at a time."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    app = front(one_at_a_time(DomainDispatcherApplication(_app_of)))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=[0.02], daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()
        moto_api_backend.reset()
        reset_model_data()
