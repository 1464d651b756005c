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

function bar(kind, share) {
  const fill = element("i");
  fill.style.width = `${100 * share}%`;
  return element("div", { className: `ma-bar ma-card-${kind}` }, element("div", {}, fill), `${Math.round(100 * share)}%`);
}

const KINDS = ["melanoma", "other"];

function card(key, data, send) {
  const effect = { className: `ma-effect ma-card-${KINDS[+!key.raises]}`, role: "img", ariaLabel: `${key.raises ? "Raises" : "Lowers"} the score` };
  const words = element("div", {}, element("b", { title: effect.ariaLabel }, key.name, element("span", effect)), element("span", {}, key.raises ? key.where : `${key.where}, lowers score`));
  const bars = element("div", { className: "ma-bars" }, ...key.rates.map((share, side) => bar(KINDS[side], share)));
  const head = { className: "ma-key-head", title: key.evidence, ariaPressed: key.id === data.chosen, onclick: () => send("picked", key.id) };
  const examples = key.examples.map(({ id, picture, title }) =>
    element("button", { className: "ma-tile", title, onclick: () => send("opened", id) }, element("img", { src: picture, alt: title })),
  );
  return element(
    "div",
    { className: "ma-panel ma-key" },
    element("button", head, diagram(key), words, bars),
    examples.length ? element("div", { className: "ma-examples" }, ...examples) : "",
  );
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement, "ma-keys");
  const classes = data.classes.map((name, side) => element("span", { className: `ma-card-${KINDS[side]}` }, name));
  root.classList.toggle("ma-list", data.asList);
  root.replaceChildren(...data.cards.map((key) => card(key, data, setTriggerValue)), element("small", { className: "ma-seen-in" }, "Seen in", ...classes));
}
