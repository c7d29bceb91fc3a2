// Shows the server's picture, and marks nodes and edges in it.

/** @import {Trail} from './types.js' */
import { h } from './dom.js';

/** @typedef {{trail?: Trail, tone?: string, current?: string | null, faded?: string[]}} Marks */

/** A wide picture shrinks to fit its frame, but scrolls before it becomes illegible. */
const smallestScale = 0.65;

/** @type {WeakMap<Element, {svg: string, current?: string | null, marks: string}>} */
const shown = new WeakMap();

/**
 * @param {string} svg
 * @param {Marks} marks
 * @param {(step: string) => void} [choose] is told of a click on a node.
 */
export const diagram = (svg, marks, choose) => h('div.picture', {
  tabindex: 0, role: 'group', 'aria-label': 'Diagram', class: choose && 'clickable',
  draw: (/** @type {Element} */ frame) => draw(frame, svg, marks),
  onclick: (/** @type {Event} */ event) => {
    const step = /** @type {Element} */ (event.target).closest('[data-node]')?.getAttribute('data-node');
    if (typeof step === 'string') choose?.(step);
  },
});

/** @type {(frame: Element, svg: string, marks: Marks) => void} */
function draw(frame, svg, marks) {
  const before = shown.get(frame);
  const now = { svg, current: marks.current, marks: JSON.stringify(marks) };
  if (before?.svg === svg && before.marks === now.marks) return;
  shown.set(frame, now);
  if (before?.svg !== svg) {
    const picture = new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement;
    frame.replaceChildren(picture);
    picture.style.minWidth = `${Number(picture.getAttribute('width')) * smallestScale}px`;
  }

  const [steps, edges, faded] = [marks.trail?.steps, marks.trail?.edges, marks.faded].map((names) => new Set(names));
  for (const part of frame.querySelectorAll('g')) {
    const { node, edge = '' } = part.dataset;
    const passed = node === undefined ? edges.has(edge) : steps.has(node);
    for (const tone of ['lit', 'broken']) part.classList.toggle(tone, passed && tone === (marks.tone ?? 'lit'));
    part.classList.toggle('current', node !== undefined && node === marks.current);
    part.classList.toggle('faded', node !== undefined && faded.has(node));
  }
  if (before?.current !== now.current) requestAnimationFrame(() => reveal(frame));
}

/** Scrolls the frame, and not the page, to the current node. */
function reveal(/** @type {Element} */ frame) {
  const node = frame.querySelector('.current')?.getBoundingClientRect();
  const view = frame.getBoundingClientRect();
  if (node && (node.top < view.top || node.bottom > view.bottom)) frame.scrollTop += node.top - view.top - view.height / 2;
  if (node && (node.left < view.left || node.right > view.right)) frame.scrollLeft += node.left - view.left - (view.width - node.width) / 2;
}
