// Building elements. Text only ever goes in as text, so no name can become markup.

export const $ = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Lists are flattened, and whatever is false or empty is left out. */
const present = (children) => children.flat(Infinity).filter(Boolean);

const madeFrom = new WeakMap();

/**
 * For `fill`: an element that depends on `facts` alone. While they hold it stays as it is, so that
 * a drag lays out and paints only what it changes.
 */
export const kept = (build, ...facts) => ({ key: build.name + JSON.stringify(facts), make: () => build(...facts) });

/** Replaces the children. */
export function fill(element, ...children) {
  if (children.length === 1 && !element.childElementCount && element.textContent === children[0]) return element;
  const old = new Map([...element.children].map((child) => [madeFrom.get(child), child]));
  const wanted = present(children).map((child) => {
    if (!child.make) return child;
    const made = old.get(child.key) ?? child.make();
    old.delete(child.key);
    madeFrom.set(made, child.key);
    return made;
  });
  const staying = new Set(wanted);
  for (const child of [...element.childNodes]) if (!staying.has(child)) child.remove();
  let next = element.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else if (next) next.before(child);
    else element.append(child);
  }
  return element;
}

/** `h("p.note", {title}, text)`: the tag may carry classes. */
export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".").filter(Boolean);
  const element = filled(document.createElement(name), attributes, children);
  element.classList.add(...classes);
  return element;
}

export const svg = (name, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

export const button = (text, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, text);

export const select = (choices, chosen, attributes) =>
  h("select", attributes, choices.map(([value, text]) =>
    h("option", { value: `${value ?? ""}`, selected: value === chosen }, text)));

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

let toastTimer;
export function toast(text) {
  const element = fill($("#toast"), text);
  element.hidePopover(); // Shown anew, it comes above any dialog.
  element.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.hidePopover(), 3500 + 40 * text.length);
}
