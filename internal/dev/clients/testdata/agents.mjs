// The OpenAI Agents SDK, with a tool that a person must approve.
import { createInterface } from "node:readline/promises";
import { Agent, run, tool } from "@openai/agents";
import { z } from "zod";

const ticket = "Orders 7 and 8 are late.";
const agent = (instructions, more) => new Agent({ name: instructions, instructions, model: "gpt-4.1", ...more });

async function writeTitle() {
  let title = "";
  for await (const piece of (await run(agent("You write titles."), ticket, { stream: true })).toTextStream()) title += piece;
  return title;
}

const [title, sorted] = await Promise.all([writeTitle(), run(agent("You sort tickets.", { outputType: z.object({ urgent: z.boolean() }) }), ticket)]);
console.log(`${title}; urgent: ${sorted.finalOutput.urgent}`);

const lookUp = tool({
  name: "look_up",
  description: "Finds an order.",
  parameters: z.object({ id: z.number() }),
  needsApproval: true,
  execute: ({ id }) => `order ${id} has shipped`,
});
const support = agent("You answer politely.", { tools: [lookUp] });
const paused = await run(support, ticket);
for (const request of paused.interruptions) {
  const person = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await person.question(`Allow ${request.name} ${request.arguments}? (yes/no) `);
  person.close();
  if (answer === "yes") paused.state.approve(request);
  else paused.state.reject(request);
}
console.log((await run(support, paused.state)).finalOutput);
