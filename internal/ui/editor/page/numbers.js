// Numbers keep the spelling that the file or the typist gave them.

/** @import {Json} from './types.js' */

/** A number that JSON would spell otherwise, such as 1.10 or 0755, is a map with only this key. */
const numeralKey = '\0numeral';
const yamlNumber = /^([-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

/** @type {(value: Json) => string | undefined} */
export const spellingOf = (value) => value?.[numeralKey];

/** Returns a value to compute with. @type {(value: Json) => Json} */
export const unspelled = (value) => (spellingOf(value) ? Number(spellingOf(value)) : value);

/** @type {(text: string) => Json} */
export function numberOrText(text) {
  const [spelling, number] = [text.trim(), Number(text)];
  if (!yamlNumber.test(spelling) || !Number.isFinite(number)) return text;
  return spelling === String(number) ? number : { [numeralKey]: spelling };
}
