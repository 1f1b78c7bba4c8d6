// Strings given to these become text, never markup.
export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

const filledWith = new WeakMap();

// Rebuilds only on a change, so that a click or a scroll in progress is not lost.
export function fill(parent, items, build) {
  const content = JSON.stringify(items);
  if (filledWith.get(parent) === content) return false;
  filledWith.set(parent, content);
  parent.replaceChildren(...items.map(build));
  return true;
}
