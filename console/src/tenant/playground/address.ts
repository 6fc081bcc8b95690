// The address of the playground, with a model chosen.

export function playgroundFor(model: string): string {
  return `/playground?${new URLSearchParams({ model })}`;
}
