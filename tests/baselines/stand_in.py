"""A small program whose interfaces a test can change, and a way to run the checker on it."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

CHECKER = Path(__file__).resolve().parents[2] / "scripts" / "check-compatibility"

Json = dict[str, Any]


def text(*choices: str) -> Json:
    return {"type": "string", "enum": list(choices)} if choices else {"type": "string"}


def ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def nullable(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}


def list_of(schema: Json) -> Json:
    return {"type": "array", "items": schema}


def record(required: list[str], **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": required}


def body(schema: Json, media: str = "application/json") -> Json:
    return {"content": {media: {"schema": schema}}}


def query(name: str, schema: Json, required: bool = False) -> Json:
    return {"name": name, "in": "query", "required": required, "schema": schema}


def option(kind: str, *names: str) -> Json:
    return {"names": list(names), "kind": kind}


def document() -> Json:
    """Order and Mount are only sent, Lease and Gpu only returned, and Quota is both."""
    return {
        "paths": {"/v1/leases": {
            "get": {"operationId": "listLeases",
                    "parameters": [query("state", text("active", "ended"))],
                    "responses": {"200": body(list_of(ref("Lease")))}},
            "post": {"operationId": "createLease",
                     "requestBody": body(ref("Order")),
                     "responses": {"201": body(ref("Lease"))}},
        }},
        "components": {"schemas": {
            "Order": record(["gpus"], gpus={"type": "number"}, name=nullable(text()),
                            term=nullable(text("monthly", "on_demand")),
                            mounts=list_of(ref("Mount")), quota=ref("Quota")),
            "Mount": record(["path"], path=text()),
            "Lease": record(["id", "state"], id={"type": "string", "format": "id"},
                            state=text("active", "ended"), replaces=nullable(ref("Lease")),
                            gpus={"type": "object", "additionalProperties": ref("Gpu")},
                            tags=list_of(text()), quota=ref("Quota")),
            "Gpu": record(["model"], model=text()),
            "Quota": record(["gpus"], gpus={"type": "integer"}, nodes={"type": "integer"}),
        }},
    }


class ProgramTest(unittest.TestCase):
    """Starts with baselines that match the program."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.program = self.folder / "sublet"
        self.program.write_text('#!/bin/sh\nexec cat "${0%/*}/$1 $2"\n')
        self.program.chmod(0o755)

        self.documents = {name: document() for name in ("tenant", "operator", "agent")}
        self.routes = self.documents["tenant"]["paths"]["/v1/leases"]
        self.records = self.documents["tenant"]["components"]["schemas"]
        self.options = {
            "from": option("required", "FROM"), "to": option("optional", "TO"),
            "name": option("optional", "-n", "--name"), "json": option("flag", "--json"),
            "label": option("repeated", "--label"), "size": option("required", "--size"),
        }
        self.commands: dict[str, dict[str, Json]] = {"volumes copy": self.options, "logout": {}}
        self.settings = {"server": ["data", "listeners.tenant.address"], "agent": ["data"]}
        self.expect(0, "--update")

    def fields(self, name: str) -> Json:
        return self.records[name]["properties"]

    def baselines(self) -> dict[str, str]:
        return {path.name: path.read_text() for path in (self.folder / "baselines").iterdir()}

    def expect(self, status: int, *arguments: str) -> str:
        """Runs the checker on the interfaces as they now are, and gives what it printed."""
        commands = [{"path": path, "options": list(options.values())}
                    for path, options in self.commands.items()]
        outputs = {f"openapi {name}": each for name, each in self.documents.items()}
        outputs["reference --json"] = {"commands": commands, "settings": self.settings}
        for name, output in outputs.items():
            (self.folder / name).write_text(json.dumps(output))
        result = subprocess.run(
            [CHECKER, self.program, "--baselines", self.folder / "baselines", *arguments],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def expect_breaks(self, interface: str, *breaks: str) -> None:
        """Wants those breaks and no others."""
        printed = self.expect(1)
        named = [line for line in printed.splitlines() if line.startswith("break: ")]
        self.assertCountEqual(named, [f"break: {interface}: {each}" for each in breaks], printed)

    def expect_only_stale(self) -> None:
        printed = self.expect(1)
        self.assertNotIn("break: ", printed)
        self.assertIn("stale: ", printed)
        self.assertIn(f"{self.program} --update`", printed)
        self.expect(0, "--update")
        self.assertEqual(self.expect(0), "")
