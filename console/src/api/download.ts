// Saves a reply as a file. Unlike a plain link, a refusal is thrown rather than saved.
import { problemIn } from "./problem";
import { send } from "./transport";

export function saveFile(name: string, content: Blob | string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(typeof content === "string" ? new Blob([content]) : content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function download(
  name: string,
  path: string,
  query: Record<string, string | undefined> = {},
  transport = send,
) {
  const url = new URL(path, location.origin);
  for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
  const response = await transport(new Request(url));
  if (!response.ok) throw await problemIn(response);
  saveFile(name, await response.blob());
}
