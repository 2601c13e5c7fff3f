"""A package index on the loopback interface, with wheels that are made on the spot."""

import hashlib
import http.server
import io
import json
import threading
import zipfile


class Index(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        self.projects, self.wheels = {}, {}
        self.asked, self.serving = threading.Event(), threading.Event()  # clear `serving` to stall it
        self.serving.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, name, version, code="", *, requires=(), date="2026-06-01", tag="py3-none-any", yanked=False):
        info, buffer = f"{name}-{version}.dist-info", io.BytesIO()
        metadata = [
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}",
            *(f"Requires-Dist: {r}" for r in requires),
        ]
        with zipfile.ZipFile(buffer, "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = {version!r}\n{code}\n")
            wheel.writestr(f"{info}/METADATA", "\n".join(metadata) + "\n")
            wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
            wheel.writestr(f"{info}/RECORD", "")
        filename = f"{name}-{version}-{tag}.whl"
        data = self.wheels[filename] = buffer.getvalue()
        file = {
            "filename": filename,
            "url": f"/files/{filename}",
            "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
        }
        self.projects.setdefault(name, []).append(file | {"upload-time": f"{date}T12:00:00Z", "yanked": yanked})

    def add_source(self, name, version, date):
        filename = f"{name}-{version}.tar.gz"
        file = {"filename": filename, "url": f"/files/{filename}", "hashes": {}, "upload-time": f"{date}T12:00:00Z"}
        self.projects.setdefault(name, []).append(file)

    def go_offline(self):
        self.serving.set()
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.set()
        self.server.serving.wait()
        name = self.path.strip("/").rpartition("/")[2]
        if name in self.server.projects:
            page = {"meta": {"api-version": "1.0"}, "name": name, "files": self.server.projects[name]}
            body, kind = json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json"
        else:
            body, kind = self.server.wheels.get(name, b""), "application/zip"
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
