// Views describe the page, and patch() brings it into line without replacing
// what has the focus. Text only ever becomes text nodes.

/**
 * @typedef {{tag: string, props: Record<string, any>, children: Child[]}} View
 * @typedef {View | string | false | null | undefined} Child One that is absent keeps its place.
 */

/**
 * Props are attributes, except for handlers, value, checked and draw: a
 * function that fills the element itself.
 * @param {string} selector A tag and its classes, as in "p.notice.bad".
 * @param {Record<string, any>} props
 * @param {(Child | Child[])[]} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  return { tag, props: { ...props, class: [...classes, props.class].filter(Boolean).join(' ') || undefined }, children: children.flat() };
}

/** @type {WeakMap<Node, Record<string, any>>} */
const drawnProps = new WeakMap();

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  let node = parent.firstChild;
  for (const child of children) {
    const name = child && typeof child === 'object' ? child.tag : '#text';
    if (node?.nodeName.toLowerCase() !== name) {
      const fresh = name === '#text' ? new Text() : document.createElement(name);
      if (node) node.replaceWith(fresh);
      else parent.append(fresh);
      node = fresh;
    }
    if (child && typeof child === 'object') update(/** @type {HTMLInputElement} */ (node), child);
    else if (node.nodeValue !== (child || '')) node.nodeValue = child || '';
    node = node.nextSibling;
  }
  while (node) {
    const next = node.nextSibling;
    node.remove();
    node = next;
  }
}

/** @type {Element | null} */
let typedIn = null;

/**
 * Returns a handler of input. What was just typed stays as it is, even where the
 * graph spells it otherwise: "1." on the way to "1.5".
 * @param {(text: string) => void} take
 */
export const typing = (take) => (/** @type {Event} */ event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  typedIn = input;
  try {
    take(input.value);
  } finally {
    typedIn = null;
  }
};

/**
 * @param {HTMLInputElement} element
 * @param {View} view
 */
function update(element, { props, children }) {
  const old = drawnProps.get(element) ?? {};
  drawnProps.set(element, props);
  for (const name in { ...old, ...props }) {
    const value = props[name];
    if (value === old[name] || ['value', 'checked', 'draw'].includes(name)) continue;
    if (name.startsWith('on')) Reflect.set(element, name, value ?? null);
    else if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !name.startsWith('aria-') ? '' : value);
  }
  if (props.draw) props.draw(element);
  else patch(element, children);

  if ('checked' in props) element.checked = props.checked;
  const inUse = element === typedIn || (element === document.activeElement && props.value === old.value && props.id === old.id);
  if ('value' in props && (element.value !== props.value || !('value' in old)) && (!inUse || element instanceof HTMLSelectElement)) {
    element.value = props.value;
  }
}

/**
 * Focuses an element, or the first control in it.
 * @param {string} id
 * @returns {boolean} whether there is one.
 */
export function focus(id) {
  const controls = 'input:enabled, select:enabled, textarea:enabled, button:enabled, [tabindex]';
  const element = document.getElementById(id);
  const target = element?.matches(controls) ? element : element?.querySelector(controls);
  if (target instanceof HTMLElement) target.focus();
  return Boolean(target);
}
