// Requests that are all alike and made at once get their replies in the order of asking.
async function ask() {
  const body = JSON.stringify({ model: "gpt-4.1", input: "Greet me politely." });
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/responses`, { method: "POST", body });
  return (await response.json()).output[0].content[0].text;
}

console.log((await Promise.all([ask(), ask(), ask(), ask()])).join(" "));
