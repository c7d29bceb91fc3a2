// Runs the command in its arguments against aimock, with the replies that the
// scenarios of internal/dev/clients give.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { LLMock } from "@copilotkit/aimock";

const mock = new LLMock({ port: 0, host: "127.0.0.1" });

/**
 * @param {string} systemMessage
 * @param {...object} replies
 */
function reply(systemMessage, ...replies) {
  replies.forEach((response, sequenceIndex) => mock.on({ systemMessage, sequenceIndex }, response));
}

const sorting = '{"urgent":true}';
mock.on({ toolName: "sorting" }, { toolCalls: [{ name: "sorting", arguments: sorting }] });
reply("You sort", { content: sorting });
reply("You write", { content: "Two late orders" });
reply("You answer", { toolCalls: [7, 8].map((id) => ({ name: "look_up", arguments: JSON.stringify({ id }) })) }, { content: "Both have shipped." });
reply("You review", { content: "", finishReason: "refusal" }, { content: "It is", finishReason: "length" }, { error: { message: "Forbidden" }, status: 403 });
await mock.start();

const [command, ...args] = process.argv.slice(2);
const env = { ...process.env, OPENAI_BASE_URL: `${mock.url}/v1`, ANTHROPIC_BASE_URL: mock.url, OPENAI_API_KEY: "made-up", ANTHROPIC_API_KEY: "made-up" };
[process.exitCode] = await once(spawn(command, args, { env, stdio: "inherit" }), "exit");
await mock.stop();
