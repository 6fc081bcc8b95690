// Calls the models "tiny" and "tiny-embed" with OpenAI's own client, and prints the tokens that it
// was told of. It runs from console/, whose lock file pins the client.
import { File } from "node:buffer";
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import OpenAI, { toFile } from "openai";

// Debian 12 has Node.js 18, where it is not yet a global.
globalThis.File ??= File;

const client = new OpenAI({
  baseURL: `${process.env.SUBLET_URL}/openai/v1`,
  apiKey: process.env.SUBLET_API_KEY,
  maxRetries: 0,
});
const told = { input: 0, output: 0 };
function note(usage) {
  told.input += usage.prompt_tokens ?? usage.input_tokens;
  told.output += usage.completion_tokens ?? usage.output_tokens ?? 0;
}
const ask = (content, max_tokens) => ({
  model: "tiny",
  messages: [{ role: "user", content }],
  temperature: 0,
  max_tokens,
});

assert.deepEqual(
  (await client.models.list()).data.map((model) => model.id),
  ["tiny", "tiny-embed"],
);
assert.equal((await client.models.retrieve("tiny")).object, "model");

const chat = await client.chat.completions.create(ask("Hello", 24));
assert.equal(chat.model, "tiny");
assert.equal(chat.usage.completion_tokens, 24);
note(chat.usage);

for (const include_usage of [true, false]) {
  const chunks = [];
  const options = { stream: true, stream_options: { include_usage } };
  for await (const chunk of await client.chat.completions.create({ ...ask("Hello", 24), ...options }))
    chunks.push(chunk);
  const text = chunks.map((chunk) => chunk.choices[0]?.delta.content ?? "").join("");
  assert.equal(text, chat.choices[0].message.content);
  assert.equal(chunks.at(-1).usage?.total_tokens, include_usage ? chat.usage.total_tokens : undefined);
  note(chat.usage);
}

const completion = await client.completions.create({ model: "tiny", prompt: "Once", max_tokens: 6 });
assert.equal(completion.usage.completion_tokens, 6);
note(completion.usage);

const response = { model: "tiny", input: "Hello", max_output_tokens: 9, temperature: 0 };
const whole = await client.responses.create(response);
note(whole.usage);
let deltas = "";
for await (const event of await client.responses.create({ ...response, stream: true })) {
  if (event.type === "response.output_text.delta") deltas += event.delta;
  if (event.type === "response.completed") note(event.response.usage);
}
assert.ok(deltas.length > 0);
assert.equal(deltas, whole.output_text);

// The client asks for base64, and decodes it.
const embeddings = await client.embeddings.create({ model: "tiny-embed", input: ["one", "two"] });
assert.deepEqual(
  embeddings.data.map((each) => each.embedding.length),
  [64, 64],
);
note(embeddings.usage);

await assert.rejects(client.chat.completions.create({ ...ask("a", 1), model: "none" }), OpenAI.NotFoundError);
await assert.rejects(client.chat.completions.create(ask("a".repeat(2000), 1)), OpenAI.BadRequestError);

const lines = Array.from({ length: 12 }, (_, index) =>
  JSON.stringify({
    custom_id: `line-${index}`,
    method: "POST",
    url: "/v1/chat/completions",
    body: ask(`Number ${index}`, index + 1),
  }),
);
const file = await client.files.create({
  file: await toFile(Buffer.from(lines.join("\n")), "in.jsonl"),
  purpose: "batch",
});
let batch = await client.batches.create({
  input_file_id: file.id,
  endpoint: "/v1/chat/completions",
  completion_window: "24h",
});
while (["validating", "in_progress", "finalizing"].includes(batch.status)) {
  await setTimeout(100);
  batch = await client.batches.retrieve(batch.id);
}
assert.deepEqual(batch.request_counts, { total: 12, completed: 12, failed: 0 });
const results = (await (await client.files.content(batch.output_file_id)).text()).trim().split("\n");
assert.deepEqual(
  results.map(JSON.parse).map((line) => [line.custom_id, line.response.body.usage.completion_tokens]),
  lines.map((_, index) => [`line-${index}`, index + 1]),
);
note(batch.usage);
const listed = [];
for await (const each of client.files.list({ limit: 1 })) listed.push(each.purpose);
assert.deepEqual(listed, ["batch_output", "batch"]);
assert.equal((await client.files.delete(file.id)).deleted, true);

console.log(`${told.input} ${told.output}`);
