"""Chat Completions from two threads, whose requests arrive in any order."""

import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pydantic

client = openai.OpenAI()


class Sorting(pydantic.BaseModel):
    urgent: bool


def ask(system):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": "Orders 7 and 8 are late."}]
    return {"model": "gpt-4.1", "messages": messages}


def streamed(request):
    with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
        whole = stream.get_final_completion()
    assert whole.usage.total_tokens > 0
    return whole.choices[0].message


with ThreadPoolExecutor() as pool:
    title = pool.submit(streamed, ask("You write titles."))
    sorting = pool.submit(lambda: client.chat.completions.parse(**ask("You sort tickets."), response_format=Sorting))
print(f"{title.result().content}; urgent: {json.dumps(sorting.result().choices[0].message.parsed.urgent)}")


class Order(pydantic.BaseModel):
    id: int


support = ask("You answer politely.") | {"tools": [openai.pydantic_function_tool(Order, name="look_up", description="Finds an order.")]}
first = streamed(support)
support["messages"].append(first)
for call in first.tool_calls:
    result = f"order {call.function.parsed_arguments.id} has shipped"
    support["messages"].append({"role": "tool", "tool_call_id": call.id, "content": result})
print(client.chat.completions.create(**support).choices[0].message.content)

for _ in range(3):
    try:
        review = client.chat.completions.create(**ask("You review.")).choices[0]
        print("refused" if review.message.refusal else {"length": "cut"}[review.finish_reason])
    except openai.APIStatusError as error:
        print("failed", error.status_code)
