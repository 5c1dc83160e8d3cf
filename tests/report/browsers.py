"""Drive Chromium and Firefox through one small interface, so that each test runs in both.

Playwright drives Chromium. It cannot drive a stock Firefox, which gets its own Marionette
protocol instead: WebDriver's commands as JSON, each preceded by its length.
"""

import base64
import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

_WAIT_SECONDS = 60
_WEBDRIVER_KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Escape": "\ue00c",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


def wait_for(find):
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, "the browser did not answer"
        time.sleep(0.05)
    return found


class Browser:
    """What is the same in both. `js` evaluates an expression in the page or its frame."""

    def texts(self, selector):
        """Give the text of each matching element as it is displayed, on one line."""
        return [" ".join(text.split()) for text in self.each(selector, "it.innerText")]

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def each(self, selector, expression):
        return self.js(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})"
        )

    def select(self, selector, value):
        self.each(
            selector,
            f"(it.value = {json.dumps(value)}, ['input', 'change'].map("
            "name => it.dispatchEvent(new Event(name))))",
        )

    def type(self, selector, text):
        self.click(selector)
        self.each(selector, "it.select()")
        self.press(*text)


class Chromium(Browser):
    def __init__(self, page):
        self.page = self.frame = page
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on(
            "request", lambda sent: sent.is_navigation_request() or self.faults.append(sent)
        )
        page.on("dialog", self._dismiss)

    def _dismiss(self, dialog):
        self.faults += [dialog.message] * (dialog.type != "beforeunload")
        dialog.accept()

    def open(self, url):
        self.frame = self.page
        self.page.goto("about:blank")
        self.page.goto(url)

    def enter_frame(self):
        [self.frame] = self.page.main_frame.child_frames

    def reload(self):
        self.page.reload()

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def js(self, expression):
        return self.frame.evaluate(expression)

    def click(self, selector):
        self.frame.locator(selector).first.click()

    def press(self, *keys):
        for key in keys:
            (self.page.keyboard.type if len(key) == 1 else self.page.keyboard.press)(key)

    def download(self, selector):
        with self.page.expect_download() as download:
            self.click(selector)
        return download.value.suggested_filename, download.value.path().read_bytes()

    def pdf(self):
        return self.page.pdf()

    def screenshot(self):
        return self.page.screenshot()


class Firefox(Browser):
    def __init__(self, connection, downloads):
        self.stream, self.downloads = connection.makefile("rwb"), downloads
        self.faults = []
        self._receive()
        self._send("NewSession", unhandledPromptBehavior="accept")

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b"closed:", b":"))
        return json.loads(self.stream.read(int(length)))

    def _send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error["message"]
        return result.get("value") if isinstance(result, dict) else result

    def open(self, url):
        self._send("Navigate", url="about:blank")
        self._send("Navigate", url=url)

    def enter_frame(self):
        self._send("SwitchToFrame", id=0)

    def reload(self):
        self._send("Refresh")

    def resize(self, width, height):
        self._send("SetWindowRect", width=width, height=height)

    def js(self, expression):
        return self._send("ExecuteScript", script=f"return {expression}", args=[])

    def click(self, selector):
        [element] = self._send("FindElement", using="css selector", value=selector).values()
        self._send("ElementClick", id=element)

    def press(self, *keys):
        actions = [
            {"type": action, "value": _WEBDRIVER_KEYS.get(key, key)}
            for key in keys
            for action in ("keyDown", "keyUp")
        ]
        self._send(
            "PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}]
        )

    def download(self, selector):
        self.click(selector)
        [path] = wait_for(
            lambda: [p for p in self.downloads.glob("*.jsonl") if p.stat().st_size]
        )
        content = path.read_bytes()
        path.unlink()
        return path.name, content

    def pdf(self):
        return base64.b64decode(self._send("Print"))

    def screenshot(self):
        return base64.b64decode(self._send("TakeScreenshot", full=False))


def _find(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"needs {names[0]}"
    )


@contextmanager
def start_chromium(folder):
    path = _find("chromium", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield Chromium(playwright.chromium.launch(executable_path=path).new_page(offline=True))


@contextmanager
def start_firefox(folder):
    path = _find("firefox-esr", "firefox")
    settings = {
        # Firefox then chooses a free port, and writes it into the profile.
        "marionette.port": 0,
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
    (folder / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", folder]
    port_file = folder / "MarionetteActivePort"
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as firefox:
        try:
            port = int(wait_for(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), _WAIT_SECONDS) as connection:
                yield Firefox(connection, folder)
        finally:
            firefox.terminate()
