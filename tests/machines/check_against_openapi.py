"""Usage: check_against_openapi.py DOCUMENT EXCHANGES

Checks each request that succeeded, and each reply, against Lambda's OpenAPI document. Prints what
does not fit, and each operation that never succeeded.
"""
import json
import re
import sys

import jsonschema

with open(sys.argv[1], encoding="utf-8") as file:
    document = json.load(file)
with open(sys.argv[2], encoding="utf-8") as file:
    exchanges = json.load(file)
untried = {(method, path) for path, methods in document["paths"].items() for method in methods}


def check(what, value, described):
    schema = dict(described["content"]["application/json"]["schema"])
    schema["components"] = document["components"]
    for error in jsonschema.Draft202012Validator(schema).iter_errors(json.loads(value)):
        print(what, list(error.path), error.message)


for each in exchanges:
    method, given = each["method"].lower(), each["path"].split("?")[0]
    path = given if given in document["paths"] else re.sub("[^/]+$", "{id}", given)
    operation = document["paths"][path][method]
    what = f"{method} {path} {each['status']}"
    if str(each["status"]) not in operation["responses"]:
        print(what, "has no such status")
        continue
    check(what, each["reply"], operation["responses"][str(each["status"])])
    if each["status"] == 200:
        untried.discard((method, path))
        if "requestBody" in operation:
            check(what, each["body"], operation["requestBody"])
for method, path in sorted(untried):
    print(method, path, "never succeeded")
