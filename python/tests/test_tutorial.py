"""Follows docs/tutorial.md with the installed program.

A `diff` block edits the file. A `console` block holds shell commands after `$ `, or commands for the debugger's console
after `> `, each with what it prints. In that output, `...` stands for any text.
"""

import json
import os
import re
import subprocess
import sysconfig
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
ENVIRONMENT = {**os.environ, "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


class Connection:
    """The language server and the debug adapter frame their messages alike."""

    def __init__(self, *arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(["amdgcn-ls", *arguments], env=ENVIRONMENT, **pipes)
        self.sent = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send(self, **message):
        body = json.dumps(message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, **wanted):
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(length))
            if wanted.items() <= message.items():
                return message

    def ask_adapter(self, command, **arguments):
        self.sent += 1
        self.send(seq=self.sent, type="request", command=command, arguments=arguments)
        response = self.receive(request_seq=self.sent)
        assert response["success"], response
        return response.get("body")


def complete_kernel(file, first_line):
    """What an editor inserts for `kernel`, with the name typed over its placeholder."""
    document = {"uri": file.as_uri(), "languageId": "amdgcn", "version": 1, "text": first_line + "kern"}
    capabilities = {"textDocument": {"completion": {"completionItem": {"snippetSupport": True}}}}
    with Connection() as server:
        server.send(jsonrpc="2.0", id=1, method="initialize", params={"capabilities": capabilities})
        server.receive(id=1)
        server.send(jsonrpc="2.0", method="initialized", params={})
        server.send(jsonrpc="2.0", method="textDocument/didOpen", params={"textDocument": document})
        place = {"textDocument": document, "position": {"line": 1, "character": 4}}
        server.send(jsonrpc="2.0", id=2, method="textDocument/completion", params=place)
        item = server.receive(id=2)["result"]["items"][0]
    return first_line + re.sub(r"\$\{1:\w+\}", file.stem, item["textEdit"]["newText"])


def apply_diff(file, diff):
    text = file.read_text()
    for hunk in diff.split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != other) for other in "+-")
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    file.write_text(text)


def assert_printed(printed, shown):
    pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
    assert re.fullmatch(pattern, printed.strip(), re.DOTALL), f"the tutorial shows:\n{shown}\nbut it prints:\n{printed}"


def run_in_shell(file, steps):
    for command, shown in steps:
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        assert_printed(subprocess.run(command, shell=True, cwd=file.parent, env=ENVIRONMENT, **output).stdout, shown)


def run_in_debugger(file, steps):
    with Connection("debug") as adapter:
        adapter.ask_adapter("initialize", adapterID="amdgcn")
        adapter.ask_adapter("launch", program=str(file), stopOnEntry=False)
        adapter.ask_adapter("configurationDone")
        assert adapter.receive(event="stopped")["body"]["description"] == "wrong-result"
        for command, shown in steps:
            assert_printed(adapter.ask_adapter("evaluate", expression=command, context="repl")["result"], shown)


def test_each_step_prints_what_the_tutorial_shows(tmp_path):
    file = tmp_path / "total.amdgcn"
    [(_, first_line), *blocks] = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", TUTORIAL.read_text())
    file.write_text(complete_kernel(file, first_line))
    for language, block in blocks:
        if language == "diff":
            apply_diff(file, block)
        else:
            steps = re.findall(r"(?ms)^[$>] (.*?)\n(.*?)(?=^[$>] |\Z)", block)
            assert steps, block
            (run_in_shell if block.startswith("$") else run_in_debugger)(file, steps)
