// A graph with two branches that run at once, and a loop through a tool node.
import { tool } from "@langchain/core/tools";
import { Annotation, END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

const model = new ChatOpenAI({ model: "gpt-4.1", temperature: 0 });
const lookUp = tool(({ id }) => `order ${id} has shipped`, { name: "look_up", description: "Finds an order.", schema: z.object({ id: z.number() }) });
const sorter = model.withStructuredOutput(z.object({ urgent: z.boolean() }), { name: "sorting" });
const as = (system, state) => [["system", system], ...state.messages];

const graph = new StateGraph(Annotation.Root({ ...MessagesAnnotation.spec, title: Annotation(), urgent: Annotation() }))
  .addNode("write", async (state) => ({ title: (await model.invoke(as("You write titles.", state))).text }))
  .addNode("sort", (state) => sorter.invoke(as("You sort tickets.", state)))
  .addNode("support", async (state) => ({ messages: [await model.bindTools([lookUp]).invoke(as("You answer politely.", state))] }))
  .addNode("tools", new ToolNode([lookUp]))
  .addEdge(START, "write")
  .addEdge(START, "sort")
  .addEdge(["write", "sort"], "support")
  .addConditionalEdges("support", toolsCondition, ["tools", END])
  .addEdge("tools", "support")
  .compile();

const start = { messages: [["user", "Orders 7 and 8 are late."]] };
const end = await graph.invoke(start);
console.log(`${end.title}; urgent: ${end.urgent}\n${end.messages.at(-1).text}`);

for (let i = 0; i < 3; i++) {
  try {
    const review = await model.invoke(as("You review.", start));
    if (review.response_metadata.finish_reason === "length") console.log("cut");
    else if (!review.text) console.log("refused");
  } catch (error) {
    console.log("failed", error.status);
  }
}
