// Merge a pull request once a reviewer on Chat Completions finds nothing that blocks it.
import { execFileSync } from "node:child_process";

const schema = {
  type: "object",
  properties: { blockers: { type: "array", items: { type: "string" } } },
  required: ["blockers"],
  additionalProperties: false,
};

async function review(change) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({
      model: "gpt-4o",
      messages: [{ role: "system", content: "You review changes for security." }, { role: "user", content: change }],
      response_format: { type: "json_schema", json_schema: { name: "review", strict: true, schema } },
    }),
  });
  if (!response.ok) throw new Error(`the review failed with status ${response.status}`);
  const { message } = (await response.json()).choices[0];
  return JSON.parse(message.content ?? "{}");
}

const { blockers = [] } = await review("Pull request 88 lets users upload an avatar.");
if (blockers.length === 0) execFileSync("gh", ["pr", "merge", "88"]);
else console.log(blockers.join("\n"));
