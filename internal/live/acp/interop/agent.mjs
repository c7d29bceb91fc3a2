// An agent on the official TypeScript SDK. It streams its replies, counts the
// turns of each session, and tries to get a permission and a file.
import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

/** @type {Map<string, number>} the turns that each session has had */
const turns = new Map();

/** @param {{params: acp.PromptRequest, client: acp.AgentContext}} context */
async function prompt({ params: { sessionId, prompt }, client }) {
  turns.set(sessionId, turns.get(sessionId) + 1);
  const { outcome } = await client.request("session/request_permission", {
    sessionId,
    toolCall: { toolCallId: "edit", title: "Edit a file" },
    options: [
      { optionId: "allowed", name: "Allow", kind: "allow_once" },
      { optionId: "denied", name: "Deny", kind: "reject_once" },
    ],
  });
  const file = await client.request("fs/read_text_file", { sessionId, path: "/notes.txt" }).then(
    () => "read",
    () => "refused",
  );
  const text = prompt.at(-1).text;
  for (const part of [`turn ${turns.get(sessionId)}: `, text, `; ${outcome.optionId}; ${file}`]) {
    await client.notify("session/update", {
      sessionId,
      update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text: part } },
    });
  }
  return { stopReason: text === "refuse" ? "refusal" : "end_turn" };
}

acp
  .agent({ name: "interop" })
  .onRequest("initialize", () => ({ protocolVersion: acp.PROTOCOL_VERSION }))
  .onRequest("session/new", () => {
    const sessionId = randomUUID();
    turns.set(sessionId, 0);
    return { sessionId };
  })
  .onRequest("session/prompt", prompt)
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
