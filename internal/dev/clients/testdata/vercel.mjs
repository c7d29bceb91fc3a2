// Two providers: Responses with references to stored items, and Messages with a schema in a forced tool.
import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { Output, generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const prompt = "Orders 7 and 8 are late.";

const [title, sorted] = await Promise.all([
  streamText({ model: openai.chat("gpt-4.1"), system: "You write titles.", prompt }).text,
  generateText({
    model: anthropic("claude-sonnet-4-5"),
    system: "You sort tickets.",
    prompt,
    output: Output.object({ schema: z.object({ urgent: z.boolean() }) }),
    providerOptions: { anthropic: { structuredOutputMode: "jsonTool" } },
  }),
]);
console.log(`${title}; urgent: ${sorted.output.urgent}`);

const answer = streamText({
  model: openai("gpt-5"),
  system: "You answer politely.",
  prompt,
  providerOptions: { openai: { reasoningEffort: "low" } },
  tools: { look_up: tool({ description: "Finds an order.", inputSchema: z.object({ id: z.number() }), execute: ({ id }) => `order ${id} has shipped` }) },
  stopWhen: stepCountIs(3),
});
console.log(await answer.text);

for (let i = 0; i < 3; i++) {
  try {
    const review = await generateText({ model: anthropic("claude-sonnet-4-5"), system: "You review.", prompt });
    console.log({ "content-filter": "refused", length: "cut" }[review.finishReason]);
  } catch (error) {
    console.log("failed", error.statusCode);
  }
}
