"""An OpenAPI document. Each record is listed once, and routes refer to it by name:

    GET /v1/leases > operationId: listLeases
    GET /v1/leases > query state: (active|ended)
    GET /v1/leases > reply 200: @LeasePage
    @LeasePage > items: @Lease[]
    @Lease > id: string/id required

After a type, `?` allows null, `[]` makes a list and `{}` makes a map. A media type stands before a
body's type unless it is JSON.

Records are compared by following each route into them. So a record is held to the rules for
requests, for replies or for both, as it is used, and its name may change.
"""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from .facts import Facts, grouped

Json = dict[str, Any]

UNDERSTOOD = {"$ref", "anyOf", "type", "format", "enum", "items", "additionalProperties",
              "description"}
NO_BODY = "@"  # The server reads an empty body as a record with no fields.


def type_of(schema: Json) -> str:
    others = [each for each in schema.get("anyOf", []) if each != {"type": "null"}]
    if schema.keys() - UNDERSTOOD or len(others) > 1:
        raise ValueError(f"scripts/compatibility/openapi.py has no rule for the schema {schema}")
    if others:
        return type_of(others[0]) + "?"
    if "$ref" in schema:
        return "@" + schema["$ref"].rpartition("/")[2]
    if "items" in schema:
        return type_of(schema["items"]) + "[]"
    if "additionalProperties" in schema:
        return type_of(schema["additionalProperties"]) + "{}"
    if "enum" in schema:
        return "(" + "|".join(sorted(quote(choice) for choice in schema["enum"])) + ")"
    return "/".join(schema[key] for key in ("type", "format") if key in schema)


def member(schema: Json, required: bool) -> str:
    return type_of(schema) + (" required" if required else "")


def body_of(holder: Json) -> str:
    content = holder.get("content", {})
    if len(content) > 1:
        raise ValueError(f"scripts/compatibility/openapi.py has no rule for a choice of {content}")
    for media, body in content.items():
        return ("" if media == "application/json" else f"{media} ") + type_of(body["schema"])
    return "empty"


def facts_of(document: Json) -> Facts:
    facts: Facts = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            facts[f"{route} > operationId"] = operation["operationId"]
            for each in operation.get("parameters", []):
                required = each.get("required", False)
                facts[f"{route} > {each['in']} {each['name']}"] = member(each["schema"], required)
            if "requestBody" in operation:
                facts[f"{route} > request"] = body_of(operation["requestBody"])
            for status, reply in operation["responses"].items():
                facts[f"{route} > reply {status}"] = body_of(reply)
    for name, record in document["components"]["schemas"].items():
        for field, schema in record["properties"].items():
            facts[f"@{name} > {field}"] = member(schema, field in record.get("required", []))
    return facts


def breaks(old: Facts, new: Facts) -> Iterator[str]:
    return Comparison(old, new).routes()


class Comparison:
    """One walk through the old routes. `sent` is true in what a caller sends."""

    def __init__(self, old: Facts, new: Facts) -> None:
        self.old, self.new = grouped(old), grouped(new)
        self.visited: set[tuple[str, str, bool]] = set()

    def routes(self) -> Iterator[str]:
        for route, old in self.old.items():
            if route.startswith("@"):
                continue
            if route in self.new:
                yield from self.route(route, old, self.new[route])
            else:
                yield f"the route {route} is gone"

    def route(self, route: str, old: Facts, new: Facts) -> Iterator[str]:
        if old["operationId"] != new["operationId"]:
            yield f"{route}: operationId changed from {old['operationId']} to {new['operationId']}"
        yield from self.members(f"{route}: parameter ", parameters(old), parameters(new), True)
        yield from self.body(f"{route}: request", old.get("request", NO_BODY),
                             new.get("request", NO_BODY), True)
        before, after = replies(old), replies(new)
        for status, body in before.items():
            if status in after:
                yield from self.body(f"{route}: reply {status}", body, after[status], False)
            else:
                instead = " or ".join(sorted(after.keys() - before.keys())) or "nothing"
                yield f"{route}: status changed from {status} to {instead}"

    def body(self, place: str, old: str, new: str, sent: bool) -> Iterator[str]:
        old_media, _, old_type = old.rpartition(" ")
        new_media, _, new_type = new.rpartition(" ")
        if old_media != new_media:
            yield f"{place} changed media type from {old_media or 'JSON'} to {new_media or 'JSON'}"
        elif old_type == NO_BODY:
            yield from self.members(f"{place} field ", {}, self.new.get(new_type, {}), sent)
        elif new_type == NO_BODY:
            yield f"{place} body is gone"
        else:
            yield from self.value(place, old_type, new_type, sent)

    def members(self, prefix: str, old: Facts, new: Facts, sent: bool) -> Iterator[str]:
        for name in old.keys() - new.keys():
            yield f"{prefix}{name} is gone"
        for name, fact in new.items():
            new_type, _, required = fact.partition(" ")
            if name not in old:
                if sent and required:
                    yield f"{prefix}{name} is new and required"
                continue
            old_type, _, was_required = old[name].partition(" ")
            if sent and required and not was_required:
                yield f"{prefix}{name} became required"
            if not sent and was_required and not required:
                yield f"{prefix}{name} became optional"
            yield from self.value(prefix + name, old_type, new_type, sent)

    def value(self, place: str, old: str, new: str, sent: bool) -> Iterator[str]:
        if sent and old.endswith("?") and not new.endswith("?"):
            yield f"{place} no longer takes null"
        if not sent and new.endswith("?") and not old.endswith("?"):
            yield f"{place} became nullable"
        old, new = old.removesuffix("?"), new.removesuffix("?")
        if old[-2:] == new[-2:] and old.endswith(("[]", "{}")):
            yield from self.value(place + old[-2:], old[:-2], new[:-2], sent)
        elif is_record(old) and is_record(new):
            yield from self.record(old, new, sent)
        elif old.endswith(")") and new.endswith(")"):
            for choice in choices(old) - choices(new) if sent else ():
                yield f"{place} no longer takes the value {choice}"
        elif old != new:
            yield f"{place} changed type from {old} to {new}"

    def record(self, old: str, new: str, sent: bool) -> Iterator[str]:
        if (old, new, sent) in self.visited:
            return
        self.visited.add((old, new, sent))
        name = old[1:] if old == new else f"{old[1:]} (now {new[1:]})"
        yield from self.members(f"{'request' if sent else 'reply'} field {name}.",
                                self.old.get(old, {}), self.new.get(new, {}), sent)


def parameters(route: Facts) -> Facts:
    places = ("path ", "query ", "header ", "cookie ")
    return {key: fact for key, fact in route.items() if key.startswith(places)}


def replies(route: Facts) -> Facts:
    return {key.split()[1]: fact for key, fact in route.items() if key.startswith("reply ")}


def is_record(name: str) -> bool:
    return name.startswith("@") and not name.endswith(("[]", "{}"))


def choices(enum: str) -> set[str]:
    return set(enum[1:-1].split("|"))
