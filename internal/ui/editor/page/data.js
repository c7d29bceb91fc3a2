// A graph is never changed in place, so undo need only keep the old one.

/** @import {Json, Path} from './types.js' */
import { numberOrText, spellingOf, unspelled } from './numbers.js';

/** @param {Json} value */
export const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value) && !spellingOf(value);

/** @type {(value: Json) => string[]} */
export const keysOf = (value) => (isMap(value) ? Object.keys(value) : []);

/** @type {(value: Json) => Json[]} */
export const itemsOf = (value) => (Array.isArray(value) ? value : []);

/** Writes JSON, with each number as it was spelled where JSON allows that. @type {(value: Json) => string} */
function jsonOf(value) {
  if (Array.isArray(value)) return `[${value.map(jsonOf)}]`;
  if (isMap(value)) return `{${keysOf(value).filter((key) => value[key] !== undefined).map((key) => `${JSON.stringify(key)}:${jsonOf(value[key])}`)}}`;
  return spellingOf(value)?.match(/^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/)?.[0] ?? JSON.stringify(unspelled(value));
}

/** @type {(value: Json) => string} */
export const textOf = (value) => (typeof value === 'string' || value === undefined || value === null ? value ?? '' : spellingOf(value) ?? jsonOf(value));

/** @type {(key: string, value: Json, context?: {source: string}) => Json} */
const keepSpelling = (_, value, context) => (typeof value === 'number' && context ? numberOrText(context.source) : value);

/**
 * Reads text as JSON or a number if it is, and otherwise leaves it for the server to judge.
 * @param {string} text
 * @returns {Json}
 */
export function jsonOrText(text) {
  try {
    return JSON.parse(text, keepSpelling);
  } catch {
    return numberOrText(text);
  }
}

/** @type {(root: Json, path: Path) => Json} */
export const valueAt = (root, path) =>
  path.reduce((value, key) => (typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? value[key] : undefined), root);

/**
 * Returns root with a value at path. Undefined removes what is there.
 * @param {Json} root
 * @param {Path} path
 * @param {Json} value
 * @returns {Json}
 */
export function withValue(root, path, value) {
  if (path.length === 0) return value;
  const [key, ...rest] = path;
  const member = withValue(valueAt(root, [key]), rest, value);
  if (typeof key === 'number') return itemsOf(root).toSpliced(key, 1, ...(member === undefined ? [] : [member]));
  const map = { ...(isMap(root) ? root : {}), [key]: member };
  if (member === undefined) delete map[key];
  return map;
}

/** @type {(map: Json, from: string, to: string) => Json} */
export const withKeyRenamed = (map, from, to) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key === from ? to : key, value]));

/**
 * @param {Json} map
 * @param {string} stem
 */
export function freeKey(map, stem) {
  let key = stem;
  for (let n = 2; valueAt(map, [key]) !== undefined; n++) key = `${stem}${n}`;
  return key;
}
