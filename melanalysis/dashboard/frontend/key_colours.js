// The graded map's answer: a card for each key colour, with a diagram, its evidence and lesions that show it.

// A lesion as two discs on skin, with the colour where it counts.
function diagram({ colour, parts, skin, ground }) {
  const [rim, core] = ["rim", "core"].map((part) => (parts.includes(part) ? colour : ground));
  const node = element("div", { className: "ma-diagram", ariaHidden: true }, element("i", {}, element("i")));
  node.style.background = skin;
  node.firstChild.style.background = rim;
  node.firstChild.firstChild.style.background = core;
  return node;
}

function bar(kind, { label, share }) {
  const fill = element("i");
  fill.style.width = `${100 * share}%`;
  return element("div", { className: `ma-bar ma-card-${kind}` }, element("span", {}, label), element("div", {}, fill));
}

function card(key, data, send) {
  const effect = element("span", { className: `ma-effect ma-card-${key.raises ? "melanoma" : "other"}` }, key.raises ? "▲ raises the score" : "▼ lowers the score");
  const words = element("div", {}, element("b", {}, key.name), element("span", {}, key.where), effect);
  const examples = key.examples.map(({ id, picture, title }) =>
    element("button", { className: "ma-tile", title, onclick: () => send("opened", id) }, element("img", { src: picture, alt: title })),
  );
  const all = element("button", { className: "ma-more", ariaPressed: key.id === data.chosen, onclick: () => send("picked", key.id) }, key.more);
  return element(
    "div",
    { className: "ma-panel ma-key" },
    element("div", { className: "ma-key-head" }, diagram(key), words),
    element("div", { title: key.evidence }, element("small", {}, key.shown), bar("melanoma", key.bars[0]), bar("other", key.bars[1])),
    key.contrary ? element("small", {}, key.contrary) : "",
    examples.length ? element("div", { className: "ma-examples" }, ...examples) : "",
    key.more ? all : "",
  );
}

export default function ({ data, parentElement, setTriggerValue }) {
  rootOf(parentElement, "ma-keys").replaceChildren(...data.cards.map((key) => card(key, data, setTriggerValue)));
}
