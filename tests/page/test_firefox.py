"""One page in headless Firefox, offline. Playwright needs its own build, so this speaks Marionette."""

import json
import shutil
import socket
import subprocess
import time

import pytest

from compstruct.cli import main


@pytest.fixture
def firefox(tmp_path):
    """A function that sends Firefox one WebDriver command, and gives its result."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on PATH")
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    port = profile / "MarionetteActivePort"
    arguments = [program, "--headless", "--offline", "--no-remote", "--marionette", "--profile", profile]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        try:
            while not (port.exists() and port.read_text()):
                assert process.poll() is None
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection:
                replies = connection.makefile("rb")

                def receive():
                    return json.loads(replies.read(int(b"".join(iter(lambda: replies.read(1), b":")))))

                def send(command, **values):
                    message = json.dumps([0, 0, f"WebDriver:{command}", values])
                    connection.sendall(f"{len(message)}:{message}".encode())
                    *_, error, result = receive()
                    assert error is None
                    return result.get("value")

                with replies:
                    receive()
                    send("NewSession", timeouts={"implicit": 30_000})
                    yield send
        finally:
            process.kill()


def test_a_pattern_is_lit_and_next_goes_to_its_next_copy(firefox, tmp_path):
    phrase, page = "the house that Jack built", tmp_path / "page.html"
    (tmp_path / "text.txt").write_text(f"1{phrase}2\n3{phrase}4\n5{phrase}6")
    assert main(["measure", str(tmp_path / "text.txt"), "--report", str(page)]) == 0
    firefox("Navigate", url=page.as_uri())
    for selector in ".ready .patterns td", '[data-step="1"]':
        [element] = firefox("FindElement", using="css selector", value=selector).values()
        firefox("ElementClick", id=element)
    read = "return [...document.querySelectorAll(arguments[0])].map((own) => own.textContent)"
    assert firefox("ExecuteScript", script=read, args=["mark"]) == [phrase] * 3
    assert firefox("ExecuteScript", script=read, args=["option:checked"]) == ["2 of 3: line 2, columns 2–26"]
