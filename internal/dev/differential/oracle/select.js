// @ts-check
import { toString } from "mdast-util-to-string";
import { remark } from "remark";
import { select } from "unist-util-select";
import { serve } from "./serve.js";

const markdown = remark();

serve((/** @type {[string, string]} */ [text, selector]) => {
  const node = select(selector, markdown.parse(text));
  return node ? toString(node) : text;
});
