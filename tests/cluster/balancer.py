"""nginx as a plain round-robin load balancer."""

import shutil
import socket
from contextlib import suppress

import pytest

from tests.support.services import Service

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    map $http_upgrade $hop { default upgrade; "" close; }
    upstream nodes { %s }
    server {
        listen 127.0.0.1:%d;
        location / {
            proxy_pass http://nodes;
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $hop;
        }
    }
}
"""


class Balancer(Service):
    def __init__(self, ports):
        self.ports = ports

    def prepare(self):
        self._program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
        if not self._program:
            pytest.skip("nginx is not installed: apt-get install nginx-light")
        servers = " ".join(f"server 127.0.0.1:{port} max_fails=0;" for port in self.ports)
        (self.folder / "nginx.conf").write_text(CONFIGURATION % (servers, self.port))

    def command(self):
        return [self._program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5):
            return True
        return False

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"
