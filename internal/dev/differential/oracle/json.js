// @ts-check
import { serve } from "./serve.js";

serve((/** @type {string} */ text) => {
  const value = JSON.parse(text);
  return [JSON.stringify(value), JSON.stringify(value, null, 2), String(value)].join("\n");
});
