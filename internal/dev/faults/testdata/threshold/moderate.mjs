// Have Gemini rate a comment. One with a risk of 70 or more waits for a person.
import { execFileSync } from "node:child_process";

const HOLD_AT = 70;

const response = await fetch(`${process.env.GOOGLE_GEMINI_BASE_URL}/v1beta/models/gemini-2.5-flash:generateContent`, {
  method: "POST",
  headers: { "x-goog-api-key": process.env.GEMINI_API_KEY, "content-type": "application/json" },
  body: JSON.stringify({
    contents: [{ role: "user", parts: [{ text: "Rate the risk that this comment is spam: Nice post, see my site!" }] }],
    generationConfig: {
      responseMimeType: "application/json",
      responseSchema: { type: "OBJECT", properties: { risk: { type: "INTEGER", minimum: 0, maximum: 100 } }, required: ["risk"] },
    },
  }),
});
if (!response.ok) throw new Error(`Gemini answered ${response.status}`);
const [candidate] = (await response.json()).candidates;
if (candidate.finishReason !== "STOP") throw new Error(`Gemini stopped early: ${candidate.finishReason}`);

const { risk } = JSON.parse(candidate.content.parts[0].text);
execFileSync("forum", [risk > HOLD_AT ? "hold" : "publish", "5512"]);
