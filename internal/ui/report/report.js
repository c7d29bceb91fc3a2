// The page reads without this script. It does the two things that styles cannot.

/** Opens the sections around the address's target: browsers differ in when they do, and Chromium does not on a reload. */
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  for (let section = target?.closest('details'); section; section = section.parentElement?.closest('details')) {
    section.open = true;
  }
  target?.scrollIntoView();
}

/**
 * Scrolls a diagram that is wider than its frame to its first step.
 * @param {Element} frame
 */
function showStart(frame) {
  const [first] = [...frame.querySelectorAll('.node')].map((node) => node.getBoundingClientRect()).sort((a, b) => a.top - b.top);
  const view = frame.getBoundingClientRect();
  if (first) frame.scrollLeft += first.left + first.width / 2 - (view.left + view.width / 2);
}

addEventListener('hashchange', reveal);
// A second click on a link changes no address, though its section may have been closed since.
addEventListener('click', ({ target }) => {
  if (target instanceof Element && target.closest('a')?.getAttribute('href') === location.hash) reveal();
});
reveal();

const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => showStart(target)));
for (const frame of document.querySelectorAll('.outline')) {
  resized.observe(frame);
  frame.parentElement?.addEventListener('toggle', () => showStart(frame));
}
