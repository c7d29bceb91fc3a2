// @ts-check
import { readFileSync } from "node:fs";

/**
 * Answers a JSON array of questions on standard input with a JSON array of
 * answers on standard output.
 *
 * @template Question
 * @param {(question: Question) => string} answer
 */
export function serve(answer) {
  /** @type {Question[]} */
  const questions = JSON.parse(readFileSync(0, "utf8"));
  process.stdout.write(JSON.stringify(questions.map((question) => answerOrError(answer, question))));
}

/**
 * @template Question
 * @param {(question: Question) => string} answer
 * @param {Question} question
 */
function answerOrError(answer, question) {
  try {
    return answer(question);
  } catch (error) {
    return `error: ${error instanceof Error ? error.message : error}`;
  }
}
