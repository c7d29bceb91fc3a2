"""A LangGraph graph whose branches run in threads, with a schema in a forced tool."""

import json

import openai
import pydantic
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

model = ChatOpenAI(model="gpt-4.1", temperature=0)


class Sorting(pydantic.BaseModel):
    urgent: bool


class State(MessagesState):
    title: str
    urgent: bool


@tool
def look_up(id: int) -> str:
    """Finds an order."""
    return f"order {id} has shipped"


def ask(system, state):
    return [("system", system), *state["messages"]]


sorter = model.with_structured_output(Sorting, method="function_calling")
support = model.bind_tools([look_up])

graph = StateGraph(State)
graph.add_node("write", lambda state: {"title": "".join(piece.text for piece in model.stream(ask("You write titles.", state)))})
graph.add_node("sort", lambda state: {"urgent": sorter.invoke(ask("You sort tickets.", state)).urgent})
graph.add_node("support", lambda state: {"messages": [support.invoke(ask("You answer politely.", state))]})
graph.add_node("tools", ToolNode([look_up]))
graph.add_edge(START, "write")
graph.add_edge(START, "sort")
graph.add_edge(["write", "sort"], "support")
graph.add_conditional_edges("support", tools_condition)
graph.add_edge("tools", "support")

start = {"messages": [("user", "Orders 7 and 8 are late.")]}
end = graph.compile().invoke(start)
print(f"{end['title']}; urgent: {json.dumps(end['urgent'])}\n{end['messages'][-1].text}")

for _ in range(3):
    try:
        review = model.invoke(ask("You review.", start))
        print("refused" if review.additional_kwargs["refusal"] else {"length": "cut"}[review.response_metadata["finish_reason"]])
    except openai.APIStatusError as error:
        print("failed", error.status_code)
