// @ts-check
import { json } from "node:stream/consumers";

/**
 * Answers a JSON array of questions on standard input with a JSON array of
 * answers on standard output.
 *
 * @template Question
 * @param {(question: Question) => string} answer
 */
export async function serve(answer) {
  const questions = /** @type {Question[]} */ (await json(process.stdin));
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
