// generateContent, with Gemini's own form of schema and a streamed chat.
import { GoogleGenAI, Type } from "@google/genai";

const ai = new GoogleGenAI({});
const model = "gemini-2.5-flash";
const contents = "Orders 7 and 8 are late.";

async function gather(stream) {
  const whole = { text: "", calls: [] };
  for await (const chunk of await stream) {
    for (const part of chunk.candidates[0].content.parts) {
      if (part.functionCall) whole.calls.push(part.functionCall);
      else whole.text += part.text;
    }
  }
  return whole;
}

const [title, sorted] = await Promise.all([
  gather(ai.models.generateContentStream({ model, contents, config: { systemInstruction: "You write titles." } })),
  ai.models.generateContent({
    model,
    contents: [contents, { inlineData: { mimeType: "image/png", data: "AAAA" } }],
    config: {
      systemInstruction: "You sort tickets.",
      responseMimeType: "application/json",
      responseSchema: { type: Type.OBJECT, properties: { urgent: { type: Type.BOOLEAN, nullable: true } } },
    },
  }),
]);
console.log(`${title.text}; urgent: ${JSON.parse(sorted.text).urgent}`);

const lookUp = { name: "look_up", description: "Finds an order.", parameters: { type: Type.OBJECT, properties: { id: { type: Type.INTEGER } } } };
const chat = ai.chats.create({
  model,
  config: { systemInstruction: "You answer politely.", tools: [{ functionDeclarations: [lookUp] }], thinkingConfig: { thinkingBudget: 0 } },
});
const { calls } = await gather(chat.sendMessageStream({ message: contents }));
const results = calls.map(({ name, args }) => ({ functionResponse: { name, response: { output: `order ${args.id} has shipped` } } }));
console.log((await chat.sendMessage({ message: results })).text);

for (let i = 0; i < 3; i++) {
  try {
    const review = await ai.models.generateContent({ model, contents, config: { systemInstruction: "You review." } });
    console.log({ SAFETY: "refused", MAX_TOKENS: "cut" }[review.candidates[0].finishReason]);
  } catch (error) {
    console.log("failed", error.status);
  }
}
