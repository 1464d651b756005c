// The threshold explorer. It only looks rows up: every number was worked out, held-out, in Python.

const KINDS = { budget: "False-positive budget", sensitivity: "Target sensitivity", threshold: "Threshold", "equal-rate": "Equal rates", saved: "Saved threshold" };
const WITHOUT_SLIDER = ["equal-rate", "saved"];
const percent = (rate) => Math.round(100 * rate);
const short = (value) => String(Number(value.toPrecision(3)));
const capital = (text) => text[0].toUpperCase() + text.slice(1);

function build(root) {
  const div = (className, ...children) => element("div", { className }, ...children);
  const card = (kind) => div(`ma-card ma-card-${kind}`, div("ma-words", element("p"), element("small")), div("ma-dots"));
  const panel = (title, content) => div("ma-panel", element("h4", {}, title), content);
  const parts = (root.parts = {
    cards: [card("melanoma"), card("other")],
    kinds: Object.entries(KINDS).map(([kind, label]) =>
      element("button", { value: kind, onclick: () => change(root, { kind }) }, label),
    ),
    slider: element("input", { type: "range", min: 0, step: 1 }),
    value: element("output"),
    detail: element("p", { className: "ma-detail" }),
    risk: element("p", { className: "ma-detail ma-risk" }),
    warning: element("p", { className: "ma-warning" }),
    design: element("p", { className: "ma-detail" }),
    matrix: div("ma-matrix"),
    strip: div("ma-strip"),
    misses: div("ma-misses"),
    side: div("ma-side"),
    more: div("ma-pair"),
    roc: div("ma-roc"),
    rates: div("ma-rates"),
    scores: div("ma-scores ma-clickable"),
  });
  for (const { lastChild } of parts.cards) lastChild.append(...Array.from({ length: 100 }, () => element("i")));
  parts.slider.oninput = () => {
    root.places[root.kind] = parts.slider.valueAsNumber;
    root.dragging = true;
    show(root);
  };
  parts.slider.onchange = () => change(root, {});
  parts.slider.onpointerup = () => root.dragging && change(root, {}); // back where it began, it reports no change
  Object.assign(parts, { rocPanel: panel("", parts.roc), missesPanel: panel("", parts.misses), scoresPanel: panel("Scores", parts.scores) });
  parts.side.append(div("ma-pair", ...parts.cards));
  parts.more.append(panel("Rates against the threshold", parts.rates));
  root.append(
    div("ma-control ma-row", div("ma-kinds", ...parts.kinds), parts.slider, parts.value),
    parts.warning,
    div("ma-pair ma-uneven", parts.rocPanel, parts.side),
    div("ma-missed", element("h4"), parts.strip),
    element("details", {}, element("summary", {}, "Details"), parts.detail, parts.risk, parts.design, parts.more),
    parts.matrix,
  );
}

const rowOf = (root) => root.data.rules[root.kind][root.places[root.kind]];

function nearest(rows, field, value) {
  const distances = rows.map((row) => Math.abs((row[field] ?? Infinity) - value));
  return Math.max(0, distances.indexOf(Math.min(...distances)));
}

function change(root, { kind = root.kind, selection = root.selection }) {
  if (kind === "threshold" && root.kind !== kind) {
    root.places[kind] = nearest(root.data.rules[kind], "value", rowOf(root).threshold ?? Number.MAX_VALUE);
  }
  Object.assign(root, { kind, selection, dragging: false });
  show(root);
  root.unanswered = { kind, value: rowOf(root).value, selection, score: root.data.scoreKey, stamp: Math.random() };
  root.send("changed", root.unanswered);
}

// The chosen lesions are listed under the outcomes.
function browse(root, selection) {
  change(root, { selection });
  root.parts.matrix.scrollIntoView({ block: "center" });
}

function showCard(card, lead, row, rate, ending) {
  const [wrong, low, high] = [100 - percent(row[rate]), percent(row[`${rate}_low`]), percent(row[`${rate}_high`])];
  const [sentence, interval] = card.firstChild.children;
  sentence.replaceChildren(`${lead}, `, element("br"), element("b", {}, wrong), ` ${wrong === 1 ? "is" : "are"} ${ending}`);
  interval.textContent = `${capital(rate)} ${percent(row[rate])}% (${low} to ${high})`;
  interval.title = "In brackets, the 95% interval";
  [...card.lastChild.children].forEach((dot, place) => dot.classList.toggle("ma-on", place < wrong));
}

function describe(root, row) {
  const { others, target } = root.data;
  const splits = `the folds chose ${short(row.threshold_min ?? 0)} to ${short(row.threshold_max ?? 0)}, and a saved model gets its own`;
  const [name, negated] = root.data.score.split(/(, negated)$/);
  const flagged = negated ? `${name} below about ${short(-row.threshold)}` : `A score above about ${short(row.threshold ?? 0)}`;
  const threshold = row.threshold === null ? "" : `${flagged} is flagged; ${splits}.`;
  return {
    budget: `Set to flag ${percent(row.value)}% of the ${others} training lesions; on unseen ones it can land on either side. ${threshold}`,
    sensitivity: `Set to find ${percent(row.value)}% of the training ${target.many}; on unseen ones it can land on either side. ${threshold}`,
    saved: `A score above ${short(row.value)} is flagged: the threshold that it came with, on lesions that had no part in it.`,
    threshold: `${flagged} is flagged, in every fold.`,
    "equal-rate": `The paper's rule: set where both classes do equally well in training. ${threshold}`,
  }[root.kind];
}

function showOutcomes(root, row) {
  const cell = (outcome, label, kind) => {
    const properties = { className: `ma-cell ma-card-${kind}`, value: outcome, disabled: !root.data.browsable, onclick: () => browse(root, { outcome }) };
    const button = element("button", properties, element("b", {}, row[outcome].toLocaleString("en")), ` ${label}`);
    button.ariaPressed = root.data.browsable && root.selection.outcome === outcome;
    return button;
  };
  const { matrix, strip } = root.parts;
  const focused = matrix.contains(document.activeElement) && document.activeElement.value;
  strip.previousSibling.textContent = `${capital(root.data.target.many)} only just missed`;
  strip.parentElement.hidden = !root.tiles.length;
  matrix.replaceChildren(cell("found", "found", "melanoma"), cell("missed", "missed", "melanoma"), cell("flagged", "false alarms", "other"), cell("cleared", "not flagged", "other"));
  if (focused) matrix.querySelector(`[value=${focused}]`).focus();
  strip.replaceChildren(...row.strip.map((place) => root.tiles[place]));
}

function tileOf(root, { id, picture, title }) {
  const mark = root.data.synthetic ? element("span", { className: "ma-synthetic" }, "synthetic") : "";
  return element("button", { className: "ma-tile", title, onclick: () => root.send("opened", id) }, element("img", { src: picture, alt: title }), mark);
}

function moveMarkers(root) {
  const { roc, rates, scores, misses } = root.parts;
  if (!root.drawn || ![roc, rates, scores].every((chart) => chart.resizing)) return;
  const row = rowOf(root);
  const curve = root.data.rules[WITHOUT_SLIDER.includes(root.kind) ? "budget" : root.kind];
  const x = (point) => 100 - 100 * point.specificity;
  const y = (point) => 100 * point.sensitivity;
  const reach = (from, to) => [undefined, [100 * (row[from] - row[to])]];
  const update = {
    x: [curve.map(x), [x(row)]],
    y: [curve.map(y), [y(row)]],
    "error_x.array": reach("specificity", "specificity_low"),
    "error_x.arrayminus": reach("specificity_high", "specificity"),
    "error_y.array": reach("sensitivity_high", "sensitivity"),
    "error_y.arrayminus": reach("sensitivity", "sensitivity_low"),
  };
  Plotly.restyle(roc, update, [0, 1]);
  if (root.data.figures.misses && misses.resizing) {
    const each = (part) => [row.kinds.map((rate) => 100 * part(...rate))];
    Plotly.restyle(misses, { x: each((found) => 1 - found), "error_x.array": each((found, low) => found - low), "error_x.arrayminus": each((found, _, high) => high - found) });
  }
  for (const chart of [rates, scores]) {
    const at = { x0: row.threshold ?? 0, x1: row.threshold ?? 0, visible: row.threshold !== null };
    const moves = chart.layout.shapes.flatMap((_, n) => Object.entries(at).map(([key, value]) => [`shapes[${n}].${key}`, value]));
    Plotly.relayout(chart, Object.fromEntries(moves));
  }
}

function show(root) {
  const { parts, data, kind } = root;
  const row = rowOf(root);
  showCard(parts.cards[0], `Of 100 ${data.target.many}`, row, "sensitivity", "missed");
  showCard(parts.cards[1], `Of 100 ${data.others} lesions`, row, "specificity", "flagged");
  for (const button of parts.kinds) Object.assign(button, { ariaPressed: button.value === kind, hidden: !data.rules[button.value] });
  parts.value.textContent = { threshold: short(row.value), saved: short(row.value), "equal-rate": "" }[kind] ?? `${percent(row.value)}%`;
  Object.assign(parts.slider, { max: data.rules[kind].length - 1, ariaLabel: KINDS[kind], ariaValueText: parts.value.textContent });
  parts.slider.value = root.places[kind];
  parts.slider.style.visibility = WITHOUT_SLIDER.includes(kind) ? "hidden" : "";
  parts.detail.textContent = describe(root, row);
  parts.risk.textContent = data.risks[kind][root.places[kind]];
  parts.missesPanel.firstChild.textContent = row.cancers;
  const exploratory = kind === "threshold" ? "Exploratory: a threshold that you pick here will do worse on new lesions." : "";
  parts.warning.textContent = `${row.note} ${data.warning} ${exploratory}`.trim();
  showOutcomes(root, row);
  cancelAnimationFrame(root.frame);
  root.frame = requestAnimationFrame(() => moveMarkers(root));
}

async function drawCharts(root) {
  const { scores } = root.parts;
  root.drawn = false;
  const drawOne = ([name, json]) => inTurn(root.parts[name], () => draw(root.parts[name], JSON.parse(json), name));
  if ((await Promise.all(Object.entries(root.data.figures).map(drawOne))).includes(false) || !scores.resizing) return;
  scores.removeAllListeners("plotly_click");
  scores.on("plotly_click", ({ points: [{ curveNumber, customdata }] }) =>
    root.data.browsable && browse(root, { positive: curveNumber === 0, low: customdata[0], high: customdata[1] }),
  );
  root.drawn = true;
  moveMarkers(root);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement, "ma-explorer", build);
  const shown = data.identity + JSON.stringify(themeOf(root));
  root.send = setTriggerValue;
  if (root.unanswered?.stamp === data.stamp) root.unanswered = null;
  const fresh = root.shown !== shown;
  // Python's rule is the one in force, and the rest of the page follows it. The browser runs ahead of it only while the
  // user drags, or until its last change is answered. A change that a page load may have swallowed is sent again.
  if (fresh && root.unanswered) root.send("changed", root.unanswered);
  if (fresh || !(root.unanswered || root.dragging)) {
    root.places = { budget: 20, sensitivity: 90, "equal-rate": 0, saved: 0, ...root.places };
    root.places[data.rule.kind] = nearest(data.rules[data.rule.kind], "value", data.rule.value);
    root.drawn &&= !fresh;
    Object.assign(root, { shown, data, kind: data.rule.kind, selection: data.selection });
    if (fresh) root.tiles = data.tiles.map((tile) => tileOf(root, tile));
    show(root);
  }
  if (fresh) {
    const { side, more, missesPanel, scoresPanel, design } = root.parts;
    side.replaceChildren(side.firstChild, data.figures.misses ? missesPanel : scoresPanel);
    if (data.figures.misses) more.append(scoresPanel);
    design.textContent = data.design;
    root.parts.rocPanel.firstChild.textContent = `ROC curve: AUC ${data.auc}`;
    root.parts.rocPanel.firstChild.title = `The chance that a ${data.target.one} outscores another lesion. 0.5 is guessing.`;
    drawCharts(root);
  }
  return () => {
    for (const name of ["roc", "rates", "scores", "misses"]) inTurn(root.parts[name], () => release(root.parts[name]));
    root.shown = null;
  };
}
