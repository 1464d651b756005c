// The end of a round. Words only ever enter the page as text nodes.

function make(selector, attributes = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const drawn = ["svg", "path", "circle", "rect", "text"].includes(name);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else node.setAttribute(key, value);
  }
  node.append(...children);
  return node;
}

function rateText({ right, total, value, low, high }) {
  const whole = (share) => Math.round(100 * share);
  return total ? `${right} of ${total}: ${whole(value)}% (${whole(low)}\u00a0to\u00a0${whole(high)})` : "–";
}

function grid(selector, header, rows) {
  const row = (cell, texts) => make("tr", {}, ...texts.map((text) => make(cell, {}, text)));
  return make(selector, {}, make("thead", {}, row("th", header)), make("tbody", {}, ...rows.map((x) => row("td", x))));
}

function rocChart(curve, learner, model) {
  const x = (share) => 50 + 260 * share;
  const y = (share) => 285 - 260 * share;
  const at = ({ sensitivity, specificity }) => [x(1 - specificity.value), y(sensitivity.value)];
  const label = (text, left, top, more) => make("text", { x: left, y: top, "text-anchor": "middle", ...more }, text);
  const [[left, top], [modelLeft, modelTop]] = [at(learner), at(model)];
  return make(
    "svg.roc",
    { viewBox: "0 0 335 332", role: "img", "aria-label": "Your result on the model's ROC curve" },
    make("path.axes", { d: `M${x(0)} ${y(0)}H${x(1)}V${y(1)}H${x(0)}ZL${x(1)} ${y(1)}` }),
    make("path.curve", { d: `M${curve.map(([across, up]) => `${x(across)} ${y(up)}`).join("L")}` }),
    make("rect.model", { x: modelLeft - 5, y: modelTop - 5, width: 10, height: 10 }),
    make("circle.you", { cx: left, cy: top, r: 7 }),
    label("You", left, top - 11),
    label("Model", modelLeft + 24, modelTop + 18),
    ...[0, 0.5, 1].flatMap((tick) => [label(100 * tick, x(tick), 302), label(100 * tick, 34, y(tick) + 4)]),
    label("Others called melanoma, %", 180, 324),
    label("Melanomas found, %", -155, 13, { transform: "rotate(-90)" }),
  );
}

// `earlier` holds the answers of the test before, if this is the test after.
function resultsOf(cases, answers, earlier, review) {
  const [learner, model] = [answers, modelsAnswers(cases, answers)].map((own) => score(cases, own));
  const rows = [["You", learner], ["Model", model], ...(earlier ? [["You, before", score(cases, earlier)]] : [])];
  const missed = answers.filter((answer) => !isRight(cases, answer));
  const tables = make(
    "div",
    {},
    grid(
      "table.scores",
      ["", "Sensitivity: melanomas found", "Specificity: others cleared"],
      rows.map(([who, own]) => [who, rateText(own.sensitivity), rateText(own.specificity)]),
    ),
    grid("table.sureness", ["When you were", "You were right in"], SURENESS.map((x, i) => [x, rateText(learner.bySureness[i])])),
    make(
      "p.small",
      {},
      "In brackets are 95% intervals: so few cases cannot rank you, or prove a gain. The curve is the model's on " +
        "these same cases, at every threshold. They were drawn by how hard it found them, so it is not its accuracy " +
        "in general. Cases that came back are not counted.",
    ),
  );
  const both = learner.sensitivity.total && learner.specificity.total;
  return [
    make("p.lead", {}, `You were right in ${learner.overall.right} of ${answers.length}; the model in ${model.overall.right}.`),
    make("div.wide", {}, both ? rocChart(rocCurve(cases, answers), learner, model) : "", tables),
    make("h3", {}, missed.length ? "The cases that you missed" : "You missed none"),
    make("div.three.missed", {}, ...missed.map(review)),
  ];
}
