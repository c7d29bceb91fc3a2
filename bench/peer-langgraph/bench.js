// Prints the CPU time of the twenty-turn run, in process, as JSON. This is LangGraph at its
// cheapest: warmed up, with the graph built once and no checkpointer.
import { exhaustion, rig } from "./harness.js";

const WARM_UPS = 50;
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
const start = process.cpuUsage();
await repeat(RUNS);
const { user, system } = process.cpuUsage(start);
console.log(JSON.stringify({ nanoseconds: ((user + system) * 1000) / RUNS }));
