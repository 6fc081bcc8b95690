// What holds for every reply. The client package uses these too.

/** The documents leave out of `required` what a request may omit, but a reply has every field. */
export type Reply<T> = unknown extends T
  ? T
  : T extends (infer Item)[]
    ? Reply<Item>[]
    : T extends object
      ? { [K in keyof T]-?: Reply<Exclude<T[K], undefined>> }
      : T;

export interface Paged<Item> {
  items: Item[];
  next: string | null;
}
