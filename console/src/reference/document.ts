// The listener's OpenAPI document, as far as the reference reads it.
import { queryOptions } from "@tanstack/react-query";
import { problemIn } from "../api/problem";
import { send } from "../api/transport";

export interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  type?: string;
  format?: string;
  enum?: string[];
  description?: string;
  items?: Schema;
  additionalProperties?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

export type Records = Record<string, Schema>;

/** By media type. */
export type Content = Record<string, { schema: Schema }>;

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  required: boolean;
  description?: string;
  schema: Schema;
}

interface Described {
  operationId: string;
  summary: string;
  description?: string;
  parameters: Parameter[];
  /** Any one will do, and an empty one asks for nothing. */
  security: { key?: []; session?: [] }[];
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

export interface Operation extends Described {
  method: string;
  path: string;
}

export interface Reference {
  version: string;
  operations: Operation[];
  records: Records;
  /** The name of the session's cookie. */
  cookie: string;
}

interface Document {
  info: { version: string };
  paths: Record<string, Record<string, Described>>;
  components: { schemas: Records; securitySchemes: { session: { name: string } } };
}

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

async function readReference(): Promise<Reference> {
  const response = await send(new Request("/openapi.json"));
  if (!response.ok) throw await problemIn(response);
  const { info, paths, components } = (await response.json()) as Document;
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .map(([method, described]) => ({ ...described, method: method.toUpperCase(), path }))
      .sort((a, b) => METHODS.indexOf(a.method) - METHODS.indexOf(b.method)),
  );
  const cookie = components.securitySchemes.session.name;
  return { version: info.version, operations, records: components.schemas, cookie };
}

export const referenceQuery = queryOptions({
  queryKey: ["openapi"],
  queryFn: readReference,
  staleTime: Infinity,
});

/** What a caller must show. */
export function credentialOf({ security }: Operation): "none" | "optional" | "key" | "session" {
  if (security.length === 0) return "none";
  if (security.some((way) => !way.key && !way.session)) return "optional";
  return security.some((way) => way.key) ? "key" : "session";
}
