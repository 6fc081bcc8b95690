// A chosen file's bytes, as the API takes them.

export async function base64Of(file: File, mostKib: number): Promise<string> {
  if (file.size > mostKib * 1024) throw new Error(`The file is over ${mostKib} KiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
