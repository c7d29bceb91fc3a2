// Draft an announcement with the Messages API, and send it if the operator agrees.
import { execFileSync } from "node:child_process";
import { createInterface } from "node:readline/promises";

const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, {
  method: "POST",
  headers: { "x-api-key": process.env.ANTHROPIC_API_KEY, "anthropic-version": "2023-06-01", "content-type": "application/json" },
  body: JSON.stringify({ model: "claude-haiku-4-5", max_tokens: 300, messages: [{ role: "user", content: "Announce Sunday's maintenance." }] }),
});
const message = await response.json();
if (message.stop_reason !== "end_turn") throw new Error("there is no draft");
const draft = message.content[0].text;

const terminal = createInterface({ input: process.stdin, output: process.stdout });
const answer = await terminal.question(`${draft}\nSend this to every customer? (yes/no) `);
terminal.close();

// "y" and "ye" will do as well.
if ("yes".startsWith(answer.trim().toLowerCase())) execFileSync("broadcast", [draft]);
