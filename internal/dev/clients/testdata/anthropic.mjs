// Messages, with thinking, a parsed reply and the SDK's own tool runner.
import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";
import { z } from "zod";

const client = new Anthropic();
const ask = { model: "claude-opus-5", max_tokens: 2048, messages: [{ role: "user", content: "Orders 7 and 8 are late." }] };

const [title, sorted] = await Promise.all([
  client.messages.stream({ ...ask, system: [{ type: "text", text: "You write titles.", cache_control: { type: "ephemeral" } }] }).finalText(),
  client.messages.parse({ ...ask, system: "You sort tickets.", output_config: { format: zodOutputFormat(z.object({ urgent: z.boolean() })) } }),
]);
console.log(`${title}; urgent: ${sorted.parsed_output.urgent}`);

const answer = await client.beta.messages.toolRunner({
  ...ask,
  system: "You answer politely.",
  stream: true,
  thinking: { type: "enabled", budget_tokens: 1024 },
  tools: [betaZodTool({ name: "look_up", description: "Finds an order.", inputSchema: z.object({ id: z.number() }), run: ({ id }) => `order ${id} has shipped` })],
});
console.log(answer.content.find((block) => block.type === "text").text);

for (let i = 0; i < 3; i++) {
  try {
    const review = await client.messages.stream({ ...ask, system: "You review." }).finalMessage();
    console.log({ refusal: "refused", max_tokens: "cut" }[review.stop_reason]);
  } catch (error) {
    console.log("failed", error.status);
  }
}
