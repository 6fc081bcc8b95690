// How typed commands, variables and ports are read. These need no browser.
import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { joinWords, parsePorts, parseVariables, splitWords } from "../src/forms/parsing";

test("a command is split as sh splits it, and joined back", () => {
  for (const typed of [
    String.raw`python -c 'print("a b")' --name="x y" '' a\ b`,
    String.raw`echo "it's \"quoted\" \\ \n" 'it'\''s' größe`,
    "serve \\\n  --port 80",
  ]) {
    const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${typed}`], { encoding: "utf8" });
    const words = printed.split("\0").slice(0, -1);
    expect(splitWords(typed)).toEqual(words);
    expect(splitWords(joinWords(words))).toEqual(words);
  }
  for (const open of ["a 'b", 'a "b', "a\\"]) expect(() => splitWords(open)).toThrow(/open/);
});

test("variables and ports are read, or the mistake is named", () => {
  expect(parseVariables("A=1=2\r\n\n B= c \nC=")).toEqual({ A: "1=2", B: " c ", C: "" });
  expect(() => parseVariables("A=1\nA=2")).toThrow("A is given twice.");
  expect(parsePorts(" 80,443  8888, ")).toEqual([80, 443, 8888]);
  for (const bad of ["0", "65536", "8o", "-1"]) expect(() => parsePorts(bad)).toThrow(bad);
});
