// Prints the CPU time of the twenty-turn run, in process, as JSON. This is LangGraph at its
// cheapest: warmed up, with the graph built once and no checkpointer.
import { exhaustion, rig } from "./harness.js";

const WARM_UPS = 50;
const BATCHES = 5; // the first still pays for the compiler, so their median is taken
const RUNS = 200;

const script = {};
const { run, trace } = rig(script, { checkpointer: false });

async function repeat(times) {
  for (let i = 0; i < times; i++) {
    Object.assign(script, exhaustion());
    trace.length = 0;
    const { outcome } = await run();
    if (outcome !== "exhausted" || trace.length !== 20) throw new Error(`${outcome} after ${trace.length} turns`);
  }
}

await repeat(WARM_UPS);
const costs = [];
for (let i = 0; i < BATCHES; i++) {
  const start = process.cpuUsage();
  await repeat(RUNS);
  const { user, system } = process.cpuUsage(start);
  costs.push(((user + system) * 1000) / RUNS);
}
console.log(JSON.stringify({ nanoseconds: costs.toSorted((a, b) => a - b)[BATCHES >> 1] }));
