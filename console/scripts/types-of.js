// Turns the text of an OpenAPI document into TypeScript types.
import openapiTS, { astToString } from "openapi-typescript";

export async function typesOf(document) {
  return astToString(await openapiTS(JSON.parse(document), { defaultNonNullable: false }));
}
