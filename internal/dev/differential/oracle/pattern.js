// @ts-check
import { serve } from "./serve.js";

serve((/** @type {{pattern: string, subjects: string[]}} */ { pattern, subjects }) => {
  const regexp = new RegExp(pattern, "u");
  return JSON.stringify(subjects.map((subject) => regexp.test(subject)));
});
