// Reads the document's schemas: what to call a type, and what lies inside it.
import type { Records, Schema } from "./document";

function withoutNull(schema: Schema): Schema {
  return schema.anyOf?.find(({ type }) => type !== "null") ?? schema;
}

function recordName(schema: Schema): string | undefined {
  return schema.$ref?.split("/").at(-1);
}

/** Such as "list of Lease" or "string (decimal) or null". */
export function typeName(schema: Schema): string {
  if (schema.anyOf) return schema.anyOf.map(typeName).join(" or ");
  if (schema.items) return `list of ${typeName(schema.items)}`;
  if (schema.additionalProperties) return `map of ${typeName(schema.additionalProperties)}`;
  return recordName(schema) ?? `${schema.type}${schema.format ? ` (${schema.format})` : ""}`;
}

/** The schema of the value itself, when it is not null. */
export function resolved(schema: Schema, records: Records): Schema {
  const present = withoutNull(schema);
  return records[recordName(present) ?? ""] ?? present;
}

/** The record or scalar at the bottom of any lists and maps. */
export function innermost(schema: Schema, records: Records): Schema {
  const outer = resolved(schema, records);
  const element = outer.items ?? outer.additionalProperties;
  return element ? innermost(element, records) : outer;
}

export interface Field {
  name: string;
  schema: Schema;
  required: boolean;
  description?: string;
}

export function fieldsOf(schema: Schema, records: Records): Field[] {
  const { properties = {}, required = [] } = innermost(schema, records);
  return Object.entries(properties).map(([name, field]) => ({
    name,
    schema: field,
    required: required.includes(name),
    description: field.description,
  }));
}
