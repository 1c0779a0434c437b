#!/usr/bin/env python3
"""Serves a folder's files on loopback, as exporters do, and writes its port to the file `port`.

A query to Prometheus gets the fault that its path begins with. Its headers go to `requests`.
"""

import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        with open("requests", "a") as log:
            log.write(f"{self.path} {self.headers['Authorization']}\n")
        fault = self.path.split("/")[1]
        if fault == "hang":
            time.sleep(30)
        self.send_response({"redirect": 307, "echo": 502}.get(fault, 200))
        self.send_header("Location", "/elsewhere/api/v1/query")
        self.end_headers()
        self.wfile.write(f"<html>{self.headers}</html>".encode())


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
Path("port").write_text(str(server.server_port))
server.serve_forever()
