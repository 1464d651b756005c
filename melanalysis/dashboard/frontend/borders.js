// The review queue and the border editor. Decisions wait in an outbox until Python has confirmed each, so the next
// photograph shows at once and no key press is lost.

const HINTS = {
  points: "Click to add a point, drag to move one, right-click to delete. Scroll to zoom; drag the skin to pan.",
  pick: "Click the lesion that is meant.",
  skin: "Click clear skin to move the sample there, or drag to give it a size. The dashed ring is where it is otherwise.",
};

// Unsaved work outlives a visit to another tab or page.
const drafts = (window.melanalysisDrafts ??= new Map());

function post(root, action, more = {}) {
  root.outbox.push({ number: ++root.numbered, action, id: root.sketch.card?.id, version: root.sketch.card?.version, ...more });
  root.send("outbox", { sender: root.sender, actions: root.outbox });
  refresh(root);
}

function fix(root, tool = "points") {
  if (!root.sketch.tool) root.sketch.closeIn();
  root.sketch.tool = tool;
  if (tool === "pick") root.sketch.zoom(1e-3);
  root.sketch.draw();
}

function save(root) {
  const { outline, points } = root.sketch.state;
  if (!outline && (points.length < 3 || crossesItself(points))) return root.sketch.set({ appending: points.length < 3 }, false);
  // A second click or key press must not save the same drawing again.
  if (root.outbox.length && root.saved === root.sketch.state) return;
  const { redrawn, another, sketch: { card, state } } = root;
  root.saved = state;
  drafts.delete(card.version);
  if (redrawn) post(root, "save", { ...redrawn, id: card.id, version: card.version });
  post(root, "save", { ...drawing(state), id: card.id, version: card.version, another });
}

function drawing({ outline, points, skin, picked }) {
  return { skin, points: outline ? null : points, outline: outline && picked ? outline : null };
}

function reopen(root) {
  const { sketch } = root;
  const draft = drafts.get(sketch.card.version);
  root.another = root.redrawn = false;
  sketch.open(sketch.card);
  if (draft) sketch.set(draft);
  if (draft || !root.data.queue) fix(root);
}

function another(root) {
  const { card, state, history, curve } = root.sketch;
  if (history.length && !state.outline && (state.points.length < 3 || crossesItself(state.points))) return;
  // An unsaved redraw of this lesion is saved with the new one, and is still there after Cancel.
  root.redrawn = history.length > 0 && drawing(state);
  root.another = true;
  root.sketch.open({ ...card, outline: null, points: [], skin: null, others: [...card.others, curve] });
  root.sketch.card.original = card;
  root.sketch.set({ appending: true }, false);
  fix(root, "pick");
}

function cancel(root) {
  if (!root.another) drafts.delete(root.sketch.card.version);
  root.sketch.card = root.sketch.card.original ?? root.sketch.card;
  reopen(root);
}

// Label, keys, and what it does.
function commands(root) {
  const { sketch, data } = root;
  const peek = ["Hide line", ["h"], () => ((sketch.hidden = !sketch.hidden), sketch.draw())];
  const steps = [
    ...(data.undo || root.outbox.length ? [[data.undo && !root.outbox.length ? `Undo: ${data.undo}` : "Undo", ["u"], () => post(root, "undo")]] : []),
    ...(data.redo ? [[`Redo: ${data.redo}`, ["y"], () => post(root, "redo")]] : []),
  ];
  if (!sketch.card) return steps;
  if (!sketch.tool) {
    return [
      ["Accept", ["a", "enter"], () => save(root)],
      ["Fix", ["f"], () => fix(root)],
      ["Pick lesion", ["p"], () => fix(root, "pick")],
      ["Exclude", ["x"], () => post(root, "exclude")],
      ["Next", ["n", "arrowright"], () => post(root, "next")],
      peek,
      ...steps,
    ];
  }
  return [
    ["Save", ["enter"], () => save(root)],
    ["Cancel", ["escape"], () => cancel(root)],
    ["Points", ["b"], () => fix(root), "points"],
    ["Pick lesion", ["p"], () => fix(root, "pick"), "pick"],
    ["Skin sample", ["s"], () => fix(root, "skin"), "skin"],
    ...(sketch.state.skin ? [["Usual skin ring", [], () => sketch.set({ skin: null })]] : []),
    ["Redraw", ["r"], () => sketch.clear()],
    ["Automatic", [], () => post(root, "pick", { place: null })],
    ["Delete point", ["delete", "backspace"], () => sketch.remove()],
    ["Undo", ["z", "u"], () => sketch.undo()],
    ["Zoom in", ["+", "="], () => sketch.zoom(1.5)],
    ["Zoom out", ["-"], () => sketch.zoom(1 / 1.5)],
    peek,
    ...(data.several && !root.another ? [["Add a lesion", [], () => another(root)]] : []),
  ];
}

function showControls(root) {
  const { sketch, parts } = root;
  const list = commands(root);
  const layout = JSON.stringify([sketch.tool, list.map(([label]) => label)]);
  if (layout !== root.layout) {
    root.layout = layout;
    const keyName = (key) => ({ enter: "↵", escape: "Esc", delete: "Del" })[key] ?? key.toUpperCase();
    const buttons = list.map(([label, keys, run, tool], place) => {
      const button = element("button", { className: place || !sketch.card ? "" : "ma-primary", ariaLabel: label }, label);
      // The button gives up the focus, so that Enter goes on meaning Save. A double click on it saves once.
      button.onclick = (event) => (button.blur(), (place === 0 && event.detail > 1) || run());
      if (keys.length) button.append(element("kbd", {}, keyName(keys[0])));
      if (tool) button.ariaPressed = tool === sketch.tool;
      return button;
    });
    parts.buttons.replaceChildren(...buttons);
  }
  const waiting = root.outbox.some(({ action }) => action === "pick");
  const placing = sketch.tool === "points" && sketch.state.appending;
  const crossed = sketch.card && !sketch.state.outline && !placing && crossesItself(sketch.state.points);
  const hint = placing ? "Click around the edge, in order, then save." : (HINTS[sketch.tool] ?? "");
  const problem = (crossed && "The border crosses itself. Move or delete a point before saving.") || (sketch.tool === "pick" && root.missed);
  parts.hint.textContent = waiting ? "Looking…" : problem || hint;
  parts.hint.className = problem && !waiting ? "ma-note" : "";
  parts.title.textContent = root.another ? "A further lesion in this photograph" : (sketch.card?.title ?? "");
  parts.caption.textContent = root.another ? "" : (sketch.card?.caption ?? "");
}

function refresh(root) {
  const { data, sketch } = root;
  const decided = root.outbox.filter(({ action, another }) => !["pick", "undo", "redo"].includes(action) && !another).map(({ id }) => id);
  const card = data.cards.find(({ id }) => !(data.queue && decided.includes(id)));
  root.parts.stage.hidden = !card;
  if (!card) sketch.card = null;
  else if (card.version !== sketch.card?.version) {
    sketch.card = card;
    reopen(root);
  }
  showControls(root);
}

function build(root) {
  const sketch = new Sketch((place) => post(root, "pick", { place }), () => {
    if (sketch.history.length && !root.another) drafts.set(sketch.card.version, sketch.state);
    showControls(root);
  });
  const parts = {
    title: element("b"),
    caption: element("span"),
    buttons: element("div", { className: "ma-buttons" }),
    stage: element("div", { className: "ma-stage" }, sketch.node),
    hint: element("small"),
  };
  Object.assign(root, { sketch, parts, outbox: [], numbered: 0, sender: String(Math.random()) });
  root.append(element("p", {}, parts.title, " ", parts.caption), parts.hint, element("div", { className: "ma-bench" }, parts.stage, parts.buttons));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement, "ma-borders", build);
  Object.assign(root, { data, send: setTriggerValue });
  if (data.confirmed.sender === root.sender) {
    const done = root.outbox.filter(({ number }) => number <= data.confirmed.number);
    root.outbox = root.outbox.slice(done.length);
    const answered = done.some(({ action, id }) => action === "pick" && id === root.sketch.card?.id);
    if (answered) root.missed = !data.confirmed.picked && "No lesion was found there. Click again, or choose Redraw.";
    if (answered && data.confirmed.picked) {
      root.sketch.tool = "points";
      root.sketch.set({ outline: data.confirmed.picked, points: [], picked: true, appending: false });
      root.sketch.closeIn();
    }
  }
  refresh(root);

  document.removeEventListener("keydown", root.onKey);
  root.onKey = (event) => {
    const typing = event.target.closest?.("input, textarea, [role=dialog], [role=listbox]");
    const key = event.key.toLowerCase();
    const shortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (typing || (shortcut && key !== "z") || (key === "enter" && event.target.closest?.("button, a")) || event.repeat) return;
    const command = commands(root).find(([, keys]) => keys.includes(key));
    if (command) event.preventDefault(), command[2]();
  };
  document.addEventListener("keydown", root.onKey);
  return () => document.removeEventListener("keydown", root.onKey);
}
