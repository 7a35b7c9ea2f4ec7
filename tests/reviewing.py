"""The real `dentometry review` in a process of its own, and a real Chromium to open it in."""

import json
import re
import shutil
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
LAPTOP = {"width": 1366, "height": 768}


def launch(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


def spot(page, label):
    """Where a point is on the screen."""
    find = "selector => document.querySelector(selector)?.getBoundingClientRect()"
    box = until(lambda: page.evaluate(find, f'[data-point="{label}"]'))
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Review:
    def __init__(self, *arguments, browser=False, **options):
        command = [sys.executable, "-m", "dentometry", "review", *map(str, arguments)]
        command += [] if browser else ["--no-browser"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self.url = re.search(r"http\S+", self.process.stdout.readline())[0]
        self.address = urlsplit(self.url)

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=30)

    def request(self, method, path, body=None, **headers):
        """The status, the headers and the body. The path goes out just as it is given."""
        connection = HTTPConnection(self.address.netloc, timeout=60)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def call(self, method, path, content=None):
        body = content if isinstance(content, bytes | None) else json.dumps(content)
        path, kind = f"{self.address.path}api/{path}", {"content-type": "application/json"}
        status, headers, answer = self.request(method, path, body, **kind)
        return status, json.loads(answer) if "json" in headers["content-type"] else answer

    def cases(self):
        """By name and in the page's order, once all are analysed."""

        def settled():
            listed = self.call("GET", "cases")[1]
            is_waiting = any(case["state"] == "waiting" for case in listed["cases"])
            return not (listed["is_searching"] or is_waiting) and listed

        return {case["name"]: case for case in until(settled, 600)["cases"]}

    def open(self, name):
        return self.call("GET", f"cases/{self.cases()[name]['id']}")[1]

    def edit(self, view, **edit):
        content = {"edit": edit, "revision": view["revision"]}
        return self.call("POST", f"cases/{view['id']}/edit", content)
