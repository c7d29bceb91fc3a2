// @ts-check
import remend from "remend";
import { serve } from "./serve.js";

// XMD leaves tags to its scanner, and gives back a final space that remend drops.
serve((/** @type {string} */ text) => {
  const healed = remend(text, { htmlTags: false });
  const lostSpace = text.endsWith(" ") && healed !== "" && !healed.endsWith(" ");
  return lostSpace ? `${healed} ` : healed;
});
