// Calls one listener's routes. A call gives its reply, or throws a ProblemError.
import createClient, { type FetchOptions } from "openapi-fetch";
import type { Reply } from "../src/api/replies.js";
import { problemError } from "./problem.js";

export interface ClientOptions {
  /** The listener's address, with no `/v1`. */
  url: string;
  /** An API key. Public routes need none. */
  key?: string | null;
  /** Sends each request in place of the global `fetch`. */
  fetch?: (request: Request) => Promise<Response>;
}

type Verb = "get" | "post" | "put" | "patch" | "delete";

type Successes<Responses> = Responses[Exclude<keyof Responses, "default">];

/** A reply that is not JSON, such as a PDF or a CSV file, is a Blob. */
type ReplyOf<Operation> = Operation extends { responses: infer Responses }
  ? Successes<Responses> extends { content: { "application/json": infer Body } }
    ? Reply<Body>
    : Blob
  : never;

// openapi-fetch's own methods infer the type of their options, which lets a misspelt field through.
type Options<Operation> = Omit<FetchOptions<Operation>, "parseAs">;

type Arguments<Operation> =
  Record<never, never> extends Options<Operation>
    ? [options?: Options<Operation>]
    : [options: Options<Operation>];

type Operations<Paths, V extends Verb> = {
  [
    Path in keyof Paths as Paths[Path] extends Record<V, object> ? Path : never
  ]: Paths[Path] extends Record<V, infer Operation> ? Operation : never;
};

type Method<ByPath> = <Path extends keyof ByPath>(
  path: Path,
  ...options: Arguments<ByPath[Path]>
) => Promise<ReplyOf<ByPath[Path]>>;

export type Client<Paths> = { [V in Verb as Uppercase<V>]: Method<Operations<Paths, V>> };

type AnyPaths = Record<string, Record<Verb, { responses: object }>>;

export function connect<Paths>({ url, key, fetch }: ClientOptions): Client<Paths> {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const client = createClient<AnyPaths>({ baseUrl: url, headers, fetch });
  const method =
    (verb: Verb) =>
    async (path: string, options?: object): Promise<unknown> => {
      const { error, response } = await client.request(verb, path, {
        ...options,
        parseAs: "stream",
      });
      if (!response.ok) throw problemError(response, error);
      const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
      return isJson ? response.json() : response.blob();
    };
  return {
    GET: method("get"),
    POST: method("post"),
    PUT: method("put"),
    PATCH: method("patch"),
    DELETE: method("delete"),
  } as Client<Paths>;
}
