// The parts that forms are made of. A control's id comes from its path in the
// graph, which is also how the server says where a problem is.

/** @import {Child, View} from './dom.js' */
/** @import {Json, Path} from './types.js' */
import { itemsOf, keysOf, textOf } from './data.js';
import { focus, h, typing } from './dom.js';
import { numberOrText } from './numbers.js';
import { erase, read, set, state, write } from './store.js';

/** @param {Path} path */
export const idOf = (path) => `at:${encodeURI(path.join('.').toWellFormed())}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * @param {Path} path
 * @param {boolean} deep whether to take in the problems of its parts.
 */
function problemsAt(path, deep) {
  const at = path.join('.');
  return (state.checked?.problems ?? []).filter((p) => p.path === at || (deep && p.path.startsWith(`${at}.`)));
}

/** @param {Path} path */
export const problems = (path, deep = false) => h('div.problems', { id: `${idOf(path)}:problems`, 'aria-live': 'polite' },
  problemsAt(path, deep).map((p) => h('p.problem', { class: p.severity === 'error' ? 'bad' : 'warn' }, p.message)));

/**
 * Returns the props that tie a control to a path and to its problems.
 * @param {Path} path
 * @param {Path} problemPath where its problems are shown, if not at its own path.
 */
export const bound = (path, problemPath = path) => ({
  id: idOf(path),
  'aria-describedby': `${idOf(problemPath)}:problems`,
  'aria-invalid': problemsAt(problemPath, false).some((p) => p.severity === 'error'),
});

/** @param {string} place */
export function notice(place) {
  const shown = state.notes.get(place);
  return h('div.note', { role: 'status' }, shown && h('p.notice', { class: shown.tone }, shown.text));
}

/** @type {(label: string, control: View, ...below: Child[]) => View} */
export const labelled = (label, control, ...below) => h('div.field', {}, h('label', { for: control.props.id }, label), control, below);

/** @param {string | undefined} text */
export const hint = (text) => text && h('p.hint', {}, capital(text));

/** @type {(label: string, onclick: () => unknown, props?: Record<string, any>) => View} */
export const button = (label, onclick, props = {}) =>
  h('button', { type: 'button', ...props, onclick: () => props['aria-disabled'] || onclick() }, label);

/** @type {(what: string, onclick: () => void) => View} */
export const removeButton = (what, onclick) => button('✕', onclick, { class: 'icon', 'aria-label': `Remove ${what}`, title: `Remove ${what}` });

/** @type {(label: string, checked: boolean, take: (checked: boolean) => void, props?: Record<string, any>) => View} */
export const checkbox = (label, checked, take, props = {}) =>
  h('label.choice', {}, h('input', { type: 'checkbox', checked, onchange: () => take(!checked), ...props }), label);

/**
 * @param {Path} path
 * @param {(text: string) => Json} parse By default, no text means no value.
 * @param {Record<string, any>} props
 */
export const textInput = (path, parse = (text) => text || undefined, props = {}) => h(props.rows ? 'textarea' : 'input', {
  ...bound(path), value: textOf(read(path)), autocomplete: 'off', spellcheck: String(Boolean(props.rows)),
  oninput: typing((text) => write(path, parse(text), idOf(path))), ...props,
});

/**
 * What is not a number stays as text, for the server to refuse. An input of the
 * type number would report it as nothing, and so remove the value.
 * @type {(path: Path, props?: Record<string, any>) => View}
 */
export const countInput = (path, props = {}) => textInput(path, (text) => (text === '' ? undefined : numberOrText(text)), { inputmode: 'numeric', ...props });

/**
 * An input for text that is not part of the graph.
 * @param {string} id
 * @param {Record<string, any>} props
 * @param {string} key under which the text is kept, if one input serves for several texts.
 */
export const looseInput = (id, props = {}, key = id) => h(props.rows ? 'textarea' : 'input', {
  id, value: state.typed.get(key) ?? '', autocomplete: 'off', 'data-loose': true, ...props,
  oninput: typing((text) => {
    state.typed.set(key, text);
    set();
  }),
});

/** @type {(submit: () => unknown, props: Record<string, any>, ...children: (Child | Child[])[]) => View} */
export const form = (submit, props, ...children) => h('form', {
  ...props,
  onsubmit: (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  },
}, ...children);

/**
 * A value that is not among the choices is shown, but cannot be chosen again.
 * @param {Json} current
 * @param {[value: Json, label: string][]} choices
 * @param {(value: Json) => void} take
 * @param {Record<string, any>} props
 */
export function select(current, choices, take, props) {
  const value = JSON.stringify(current) ?? '';
  const options = choices.map(([choice, label]) => h('option', { value: JSON.stringify(choice) ?? '' }, label));
  const onchange = (/** @type {Event} */ event) => take(choices[options.findIndex((o) => o.props.value === /** @type {HTMLSelectElement} */ (event.target).value)][0]);
  const stray = !options.some((o) => o.props.value === value) && h('option', { value, disabled: true }, textOf(current) || 'Choose…');
  return h('select', { ...props, value, onchange }, stray, options);
}

/**
 * The button that adds to a list or a map. It takes the focus when one of them is removed.
 * @type {(path: Path, label: string, add: () => void, props?: Record<string, any>) => View}
 */
export const addButton = (path, label, add, props = {}) => button(label, add, { id: `${idOf(path)}:add`, class: 'add', ...props });

/** @param {Path} path */
export function remove(path) {
  erase(path);
  focus(`${idOf(path.slice(0, -1))}:add`);
}

/** @type {(path: Path, item: Json) => void} */
export function append(path, item) {
  const at = [...path, itemsOf(read(path)).length];
  write(at, item);
  focus(idOf(at));
}

/** @type {(parse: (text: string) => Json) => (path: Path, label: string) => View} */
export const itemInput = (parse) => (path, label) => textInput(path, parse, { 'aria-label': label });

/**
 * @param {Path} path of a list of texts or numbers.
 * @param {string} noun
 * @param {(path: Path, label: string) => View} input
 */
export const listInput = (path, noun, input = itemInput(String)) => h('div.list', {},
  h('div.items', {}, itemsOf(read(path)).map((_, i) => h('div.row', {},
    input([...path, i], `${capital(noun)} ${i + 1}`),
    removeButton(`${noun} ${i + 1}`, () => remove([...path, i]))))),
  addButton(path, `Add ${noun}`, () => append(path, '')));

/** @type {(legend: string, path: Path, ...children: (Child | Child[])[]) => View} */
export const group = (legend, path, ...children) => h('fieldset', { id: `${idOf(path)}:group` }, h('legend', {}, legend), ...children);

/**
 * Offers to remove each key of a map that no control stands for.
 * @param {Path} path
 * @param {string[]} known
 */
export const strayKeys = (path, known) => h('div.strays', {}, keysOf(read(path)).filter((key) => !known.includes(key)).map((key) =>
  h('div', { id: idOf([...path, key]) },
    h('div.row', {}, h('code', {}, `${key}: ${textOf(read([...path, key]))}`), removeButton(key, () => remove([...path, key]))),
    problems([...path, key], true))));

/** The fields that the open step may read, as far as the server has said. */
export const upstream = () => (state.checked?.step === state.step && state.checked.fields) || [];
