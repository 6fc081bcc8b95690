// Commands, variables and ports, as people type them. Each parser throws what is wrong.

/** Splits as a shell would, with quotes and backslashes, but expands nothing. */
export function splitWords(text: string): string[] {
  const word = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/gs;
  const joined = text.replace(/(^|\s)\\\n/g, "$1");
  if (joined.replace(word, "").trim()) throw new Error("A quote or a backslash is left open.");
  return (joined.match(word) ?? []).map((raw) =>
    raw.replace(
      /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
      (_, single?: string, double?: string, escaped?: string) =>
        single ?? escaped ?? double?.replace(/\\(["\\$`])/g, "$1") ?? "",
    ),
  );
}

export function joinWords(words: string[]): string {
  const quote = (word: string) =>
    word.includes("'") ? `"${word.replace(/["\\$`]/g, "\\$&")}"` : `'${word}'`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(" ");
}

/** `NAME=value`, one to a line. A value is taken as it stands. */
export function parseVariables(text: string): Record<string, string> {
  const variables = new Map<string, string>();
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (!line.trim()) continue;
    const [, name, value = ""] = /^\s*([^\s=]+)=(.*)$/.exec(line) ?? [];
    if (!name) throw new Error(`Line ${index + 1} is not NAME=value.`);
    if (variables.has(name)) throw new Error(`${name} is given twice.`);
    variables.set(name, value);
  }
  return Object.fromEntries(variables);
}

export function parsePorts(text: string): number[] {
  return (text.match(/[^\s,]+/g) ?? []).map((word) => {
    if (/^[1-9]\d*$/.test(word) && Number(word) <= 65_535) return Number(word);
    throw new Error(`“${word}” is not a port. Use 1 to 65535.`);
  });
}

/** A rule for `validate`, from one of the parsers. */
export function parses(parse: (text: string) => unknown) {
  return (text: string): string | null => {
    try {
      parse(text);
      return null;
    } catch (error) {
      return (error as Error).message;
    }
  };
}
