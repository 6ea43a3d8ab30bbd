# RUN: %python %s
"""An editor's session with hat-lsp: our verifier's errors, hovers, definitions and completions."""

import json
import subprocess
from typing import Any

URI = "file:///kernel.mlir"
GOOD = """func.func @k(%a: !hat.ref<i32, device>) attributes {hat.kernel} {
  %i = hat.global_id x
  %v = hat.load %a[%i] : !hat.ref<i32, device>
  hat.store %v, %a[%i] : !hat.ref<i32, device>
  return
}
"""


def at(line: int, character: int) -> dict[str, Any]:
    return {"textDocument": {"uri": URI}, "position": {"line": line, "character": character}}


def framed(method: str, params: Any, is_request: bool) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **({"id": method} if is_request else {})})
    return f"Content-Length: {len(body)}\r\n\r\n{body}".encode()


change = {"textDocument": {"uri": URI, "version": 2}, "contentChanges": [{"text": GOOD.replace("device", "constant")}]}
session = [
    ("initialize", {"processId": 1, "rootPath": "", "capabilities": {}}, True),
    ("textDocument/didOpen", {"textDocument": {"uri": URI, "languageId": "mlir", "version": 1, "text": GOOD}}, False),
    ("textDocument/hover", at(2, 10), True),
    ("textDocument/definition", at(3, 13), True),
    ("textDocument/completion", at(1, 7), True),
    ("textDocument/didChange", change, False),
    ("shutdown", None, True),
    ("exit", None, False),
]
sent = b"".join(framed(*message) for message in session)
output = subprocess.run(["hat-lsp"], input=sent, stdout=subprocess.PIPE, check=True).stdout.decode()
replies = [json.loads(frame.split("\r\n\r\n", 1)[1]) for frame in output.split("Content-Length: ")[1:]]
results = {reply["id"]: reply["result"] for reply in replies if "id" in reply}
clean, broken = (reply["params"]["diagnostics"] for reply in replies if "id" not in reply)

assert clean == []
assert "hat.load" in results["textDocument/hover"]["contents"]["value"]
assert results["textDocument/definition"][0]["range"]["start"] == {"line": 2, "character": 2}
assert "hat" in [item["label"] for item in results["textDocument/completion"]["items"]]
assert broken[0]["range"]["start"]["line"] == 3 and "constant" in broken[0]["message"], broken
