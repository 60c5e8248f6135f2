// Finding elements, and bringing the page up to date without disturbing the person.

export const find = (selector) => document.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];
export const tell = (target, type) => target.dispatchEvent(new Event(type, { bubbles: true }));

export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// A row or an option is known by what it acts on, so that one never turns into another.
function keyOf(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const subject = node.matches("li, tr") ? node.querySelector("input[value], button[value]") : node.closest("option");
  return `${node.nodeName} ${node.getAttribute("id") ?? node.dataset.key ?? subject?.getAttribute("value") ?? ""}`;
}

// Changes `old` in place until it is like `fresh`. Elements that stay keep their focus and scroll position,
// and a control that the person has changed ignores its attributes (HTML's "dirty" flags).
export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.hasAttribute("data-kept") && fresh.hasAttribute("data-kept")) return; // Scripts fill these.
  for (const name of old.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);

  const spare = Map.groupBy(old.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((child) => [spare.get(keyOf(child))?.shift(), child]);
  for (const unwanted of [...spare.values()].flat()) unwanted.remove();
  // Moving an element would cost it the focus, so the others move round the one that has it.
  let next = old.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) morph(kept, child);
    if (kept && (kept === next || kept.contains(document.activeElement))) next = kept.nextSibling;
    else old.insertBefore(kept ?? child, next);
  }
}
