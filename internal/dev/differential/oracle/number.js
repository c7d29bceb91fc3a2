// @ts-check
import { serve } from "./serve.js";

serve((/** @type {string} */ hexBits) => {
  const number = Buffer.from(hexBits, "hex").readDoubleBE();
  return `${number} ${JSON.stringify(number)}`;
});
