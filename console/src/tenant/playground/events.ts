// Reads server-sent events.

/** The data of each whole event, in order. Leaving the loop closes the stream. */
export async function* eventsOf(body: NonNullable<Response["body"]>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unended = "";
  let data: string[] = [];
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const lines = (unended + piece.value).split(/\r?\n/);
      unended = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("data:")) data.push(line.replace(/^data: ?/, ""));
        if (line || data.length === 0) continue;
        yield data.join("\n");
        data = [];
      }
    }
  } finally {
    // A stream that has broken refuses this too, and has already said why.
    reader.cancel().catch(() => undefined);
  }
}
