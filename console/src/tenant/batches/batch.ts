// A batch, in words. Its times are seconds since 1970, as OpenAI's are.
import type { Tenant } from "../../api/clients";

export type Batch = Tenant<"Batch">;

export function hasEnded({ status }: Batch): boolean {
  return ["completed", "failed", "expired", "cancelled"].includes(status);
}

export function titleOf({ id, metadata }: Batch): string {
  return metadata.description || id;
}

export function timeOf(seconds: number): string {
  return new Date(seconds * 1000).toISOString();
}
