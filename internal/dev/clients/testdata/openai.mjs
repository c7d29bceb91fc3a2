// Responses, which keeps the history itself, and Chat Completions for the sorter.
import OpenAI from "openai";
import { zodResponseFormat } from "openai/helpers/zod";
import { z } from "zod";

const client = new OpenAI();
const model = "gpt-5";
const ticket = "Orders 7 and 8 are late.";

const [title, sorted] = await Promise.all([
  client.responses.stream({ model, instructions: "You write titles.", input: ticket }).finalResponse(),
  client.chat.completions.parse({
    model,
    messages: [
      { role: "developer", content: "You sort tickets." },
      { role: "user", content: [{ type: "text", text: ticket }, { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }] },
    ],
    response_format: zodResponseFormat(z.object({ urgent: z.boolean() }), "sorting"),
  }),
]);
console.log(`${title.output_text}; urgent: ${sorted.choices[0].message.parsed.urgent}`);

const support = {
  model,
  instructions: "You answer politely.",
  reasoning: { effort: "low" },
  tools: [{ type: "function", name: "look_up", description: "Finds an order.", parameters: { type: "object", properties: { id: { type: "integer" } } } }],
};
const first = await client.responses.stream({ ...support, input: ticket }).finalResponse();
const results = first.output
  .filter((item) => item.type === "function_call")
  .map((call) => ({ type: "function_call_output", call_id: call.call_id, output: `order ${JSON.parse(call.arguments).id} has shipped` }));
console.log((await client.responses.create({ ...support, previous_response_id: first.id, input: results })).output_text);

for (let i = 0; i < 3; i++) {
  try {
    const review = await client.responses.stream({ model, instructions: "You review.", input: ticket }).finalResponse();
    if (review.output[0].content[0].type === "refusal") console.log("refused");
    if (review.incomplete_details?.reason === "max_output_tokens") console.log("cut");
  } catch (error) {
    console.log("failed", error.status);
  }
}
