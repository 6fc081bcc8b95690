// Reads a list to its end.
import type { Paged } from "../src/api/replies.js";

/** Yields each item, and asks `load` for a page only when the one before is used up. */
export async function* everyItem<Item>(
  load: (query: { after?: string }) => Promise<Paged<Item>>,
): AsyncGenerator<Item, void> {
  let after: string | undefined;
  do {
    const page = await load({ after });
    yield* page.items;
    after = page.next ?? undefined;
  } while (after);
}
