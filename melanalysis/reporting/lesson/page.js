// What every part of the class builds on. Words only ever enter the page as text nodes.

function make(selector, attributes = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else node.setAttribute(key, value);
  }
  node.append(...children);
  return node;
}

const button = (selector, words, key, onclick) =>
  make(`button${selector}`, { type: "button", onclick }, words, key ? make("kbd", { "aria-hidden": true }, key) : "");

const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;

// Storage may be refused, as in a private window. The page then works until it is closed.
function memory(name, content, storage = "localStorage") {
  const key = `melanalysis-${name}-${crc32(content)}`;
  const attempt = (work) => {
    try {
      return work();
    } catch {
      return null;
    }
  };
  return {
    read: () => attempt(() => JSON.parse(globalThis[storage].getItem(key))),
    write: (value) => attempt(() => globalThis[storage].setItem(key, JSON.stringify(value))),
  };
}
