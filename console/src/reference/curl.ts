// A curl command for an operation, with placeholders for what it requires.
import { joinWords } from "../forms/parsing";
import {
  credentialOf,
  type Operation,
  type Records,
  type Reference,
  type Schema,
} from "./document";
import { fieldsOf, resolved } from "./schemas";

const SAMPLES: Record<string, string> = {
  "date-time": "2030-01-31T00:00:00Z",
  month: "2030-01",
  span: "1h",
  decimal: "1.00",
  percent: "10",
  cidr: "10.0.0.0/24",
};

function sample(name: string, schema: Schema, records: Records): unknown {
  const { type, format = "", enum: choices } = resolved(schema, records);
  if (type === "string") return choices?.[0] ?? SAMPLES[format] ?? name.toUpperCase();
  if (type === "boolean") return true;
  if (type === "array") return [];
  if (type !== "object") return 1;
  const required = fieldsOf(schema, records).filter((field) => field.required);
  return Object.fromEntries(
    required.map((field) => [field.name, sample(field.name, field.schema, records)]),
  );
}

function credentialOptions(operation: Operation, cookie: string): string[] {
  const credential = credentialOf(operation);
  if (credential === "none") return [];
  if (credential !== "session") return ['-H "Authorization: Bearer $SUBLET_API_KEY"'];
  const session = `-b "${location.protocol === "https:" ? "__Host-" : ""}${cookie}=$SESSION"`;
  return operation.method === "GET" ? [session] : [session, '-H "X-CSRF-Token: $CSRF_TOKEN"'];
}

export function curlCommand(operation: Operation, { records, cookie }: Reference): string {
  const { method, path, requestBody, responses } = operation;
  const url = location.origin + path.replace(/{(\w+)}/g, (_, name: string) => name.toUpperCase());
  const lines = [
    joinWords(["curl", ...(method === "GET" ? [] : ["-X", method]), url]),
    ...credentialOptions(operation, cookie),
  ];
  const body = requestBody?.content["application/json"]?.schema;
  if (body) {
    const json = JSON.stringify(sample("", body, records), null, 2).replaceAll("\n", "\n  ");
    lines.push("-H 'Content-Type: application/json'", joinWords(["-d", json]));
  }
  const types = Object.values(responses).flatMap(({ content = {} }) => Object.keys(content));
  if (types.some((type) => !/^text\/|json$/.test(type))) lines.push("-o FILE");
  return lines.join(" \\\n  ");
}
