// @ts-check
import { serve } from "./serve.js";

serve((/** @type {[string, string]} */ [a, b]) =>
  JSON.stringify([a.length, a.trim(), a.trimStart(), a.trimEnd(), Number(a > b) - Number(a < b)]),
);
