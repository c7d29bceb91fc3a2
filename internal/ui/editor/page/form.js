// The form of the open step, or of the workflow itself. The catalog says which options each has.

/** @import {Child, View} from './dom.js' */
/** @import {Option, Path} from './types.js' */
import { decisionsInput, rulesInput } from './branches.js';
import { contractInput } from './contract.js';
import { bound, button, capital, checkbox, countInput, group, hint, idOf, labelled, listInput, notice, problems, select, strayKeys, textInput, upstream } from './controls.js';
import { keysOf, textOf } from './data.js';
import { focus, h } from './dom.js';
import { numberOrText } from './numbers.js';
import { keyInput } from './rename.js';
import { routeInput, stepSelect } from './route.js';
import { erase, read, state, write } from './store.js';

/** @type {(label: string, control: View, path: Path, option: Option) => View} */
const plain = (label, control, path, option) => labelled(option.required ? label : `${label} (optional)`, control, hint(option.help), problems(path, true));

/**
 * A yes or no, which is written only where it differs from what is implied.
 * @type {(label: string, path: Path, option: Option, implied?: boolean) => View}
 */
const flag = (label, path, option, implied = false) => h('div.field', {},
  h('div', {}, checkbox(label, (read(path) ?? implied) === true, (on) => write(path, on === implied ? undefined : on), bound(path))), hint(option.help), problems(path, true));

/** The options that need more than a line of text. @type {Record<string, (path: Path, option: Option) => Child>} */
const inputs = {
  version: (path, option) => read(path) !== 1 && plain('Version', textInput(path, numberOrText), path, option),
  steps: (path) => problems(path),
  start: (path, option) => plain('Start at', stepSelect(path), path, option),
  maxVisits: (path, option) => plain('Maximum visits', countInput(path), path, option),
  props: (path) => contractInput('Props', 'The workflow’s inputs. One with no default must be given to each run.', path),
  description: (path, option) => plain('Description', textInput(path, undefined, { rows: 1 }), path, option),
  prompt: (path, option) => templateInput(path, { ...option, required: !read([...path.slice(0, -1), 'promptFile']) }),
  promptFile: (path, option) => plain('File with the text', textInput(path), path, option),
  workspace: (path, option) => plain('Workspace', select(read(path) ?? undefined, [[undefined, 'Not granted here'], ['read', 'Read'], ['edit', 'Read and edit']],
    (access) => write(path, access), bound(path)), path, option),
  question: templateInput,
  report: (path) => contractInput('Report contract', 'The fields that the reply must be made of, for later rules to compare. With none, any reply will do.',
    path, [...path.slice(0, -1), 'required']),
  required: () => null, // part of the report's form
  freshSession: (path, option) => flag('Fresh session', path, option),
  extract: (path, option) => flag('Extract the report', path, option),
  corrections: (path, option) => plain('Corrections', countInput(path), path, option),
  onFailure: (path, option) => group('On failure', path, hint(option.help), routeInput(path, { none: 'Nowhere: fail the run' })),
  fails: (path, option) => flag('Fail the run', path, option, read([...path.slice(0, -1), 'outcome']) === 'failed'),
  args: (path) => group('Arguments', path, listInput(path, 'argument'), problems(path, true)),
  stdin: templateInput,
  next: (path) => group('Next', path, routeInput(path)),
  unresolved: (path, option) => group('If unresolved', path, hint(option.help), routeInput(path, { none: 'Nowhere: wait for a retry' })),
  rules: rulesInput,
  otherwise: (path, option) => group('Otherwise', path, hint(option.help), routeInput(path)),
  decisions: decisionsInput,
};

/** @type {(path: Path, option: Option) => View} */
function templateInput(path, option) {
  const insert = (/** @type {string} */ slot) => {
    const area = /** @type {HTMLTextAreaElement} */ (document.getElementById(idOf(path)));
    area.setRangeText(slot, area.selectionStart, area.selectionEnd, 'end');
    write(path, area.value);
    area.focus();
  };
  return h('div', {},
    plain(capital(option.name), textInput(path, undefined, { rows: 3 }), path, option),
    upstream().length > 0 && h('details.insert', {},
      h('summary', {}, 'Insert a field of an earlier step'),
      h('div.row', {}, upstream().map((field) => button(field.name, () => insert(`{${field.name}}`), { class: 'chip' }))),
      hint('Write {step.field?} for one that may be absent.')));
}

/** @type {(path: Path, options: Option[], ...also: string[]) => Child[]} */
function optionInputs(path, options, ...also) {
  const supported = options.filter((option) => !option.unsupported);
  const lacking = Map.groupBy(options.filter((option) => option.unsupported), (option) => option.unsupported);
  return [
    ...supported.map((option) => {
      const at = [...path, option.name];
      return Object.hasOwn(inputs, option.name) ? inputs[option.name](at, option) : plain(capital(option.name), textInput(at), at, option);
    }),
    strayKeys(path, [...supported.map((option) => option.name), ...also]),
    lacking.size > 0 && h('fieldset.lacking', { disabled: true }, h('legend', {}, 'Not available'), [...lacking].map(([reason, same]) =>
      h('label.choice', {}, h('input', { type: 'checkbox', disabled: true }), h('span', {}, h('strong', {}, same.map((option) => option.name).join(', ')), `: ${reason}.`)))),
  ];
}

/** @param {string} name */
function deleteStep(name) {
  const names = keysOf(state.graph.steps);
  const at = names.indexOf(name);
  erase(['steps', name], { step: names[at + 1] ?? names[at - 1] ?? null });
  focus('current-step');
}

/** @param {string} name */
function stepForm(name) {
  const path = ['steps', name];
  const kindPath = [...path, 'kind'];
  const kinds = state.catalog?.kinds ?? [];
  const info = kinds.find(({ kind }) => kind === read(kindPath));
  return [
    h('div.row.heading', {},
      h('h2', { id: idOf(path), tabindex: -1 }, h('span.badge', { class: info?.kind }, textOf(read(kindPath)) || '?'), ' ', name),
      button('Delete step', () => deleteStep(name))),
    h('p.muted', {}, info?.help), problems(path),
    labelled('Name', keyInput(path, 'Name')),
    !info && labelled('Kind', select(read(kindPath), kinds.map(({ kind }) => [kind, kind]), (kind) => write(kindPath, kind), bound(kindPath)), problems(kindPath)),
    ...(info ? optionInputs(path, info.options, 'kind') : []),
  ];
}

const workflowForm = () => [
  h('h2', { tabindex: -1 }, 'Workflow'),
  keysOf(state.graph.steps).length === 0 && h('p.notice.info', {},
    'A workflow is a set of steps. Add the first one under New step: an agent does work, a check runs a command, a decision picks a route by rules, a gate asks a person, and an end finishes the run.'),
  problems([]),
  ...optionInputs([], state.catalog?.options ?? []),
];

export const openForm = () => h('section.card.form', { id: 'form', 'aria-label': 'Form' },
  state.catalog ? [notice('rename'), ...(state.step === null ? workflowForm() : stepForm(state.step))] : h('p.muted', {}, 'Waiting for the server…'));
