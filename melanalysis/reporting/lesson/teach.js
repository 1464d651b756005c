// Brings the class's HTML to life, in the pack and in the dashboard. Without this it all still reads and prints.

function startSteps(steps) {
  const saved = memory("step", steps.map((step) => step.textContent).join());
  const [dots, onward] = [make("div.dots"), make("div.bar")];
  const show = (place) => {
    saved.write(place);
    steps.forEach((step, own) => step.classList.toggle("away", own !== place));
    [...dots.children].forEach((dot, own) => dot.setAttribute("aria-pressed", own === place));
    const go = (selector, words, to) =>
      button(selector, words, "", () => {
        show(to);
        dots.children[to].focus();
      });
    onward.replaceChildren(
      place ? go("", "Back", place - 1) : make("span"),
      place + 1 < steps.length ? go(".primary", "Next step", place + 1) : make("b", {}, "That is the lesson. Now practise in the quiz."),
    );
  };
  dots.append(...steps.map((step, place) => make("button", { title: step.firstElementChild.textContent, onclick: () => show(place) }, place + 1)));
  steps[0].before(dots);
  steps.at(-1).after(onward);
  show(saved.read() ?? 0);
}

// One panel of the atlas at a time, chosen from a strip of photographs.
function startAtlas(atlas) {
  const saved = memory("panel", atlas.textContent, "sessionStorage");
  const panels = [...atlas.children];
  const strip = make("div.strip", { role: "group", "aria-label": "Parts of the atlas" });
  const show = (place) => {
    saved.write(place);
    panels.forEach((panel, own) => panel.classList.toggle("away", own !== place));
    [...strip.children].forEach((choice, own) => choice.setAttribute("aria-pressed", own === place));
  };
  panels.forEach((panel, place) => {
    const sample = panel.querySelector(".plates img") ?? panel.querySelector(".heading .chip");
    const name = panel.querySelector("h3").textContent;
    strip.append(make("button", { type: "button", onclick: () => show(place) }, sample ? make("span", { "aria-hidden": true }, sample.cloneNode(true)) : "", name));
  });
  const showEvidence = () => {
    show(panels.length - 1);
    strip.lastChild.focus();
  };
  for (const verdict of atlas.querySelectorAll(".heading .verdict")) {
    verdict.replaceWith(make("button", { type: "button", class: verdict.className, title: "See the evidence", onclick: showEvidence }, verdict.textContent));
  }
  for (const heading of atlas.querySelectorAll(".heading")) heading.append(marksSwitch(atlas));
  startComparing(atlas);
  atlas.prepend(strip);
  show(saved.read() ?? Number(atlas.dataset.opening));
}

// All of an atlas's switches move together.
function marksSwitch(atlas) {
  const onchange = ({ target }) => {
    atlas.classList.toggle("unmarked", !target.checked);
    for (const box of atlas.querySelectorAll(".marks input")) box.checked = target.checked;
  };
  return make("label.marks", {}, make("input", { type: "checkbox", checked: "", onchange }), "Labels");
}

// Any two of the atlas's lesions, side by side.
function startComparing(atlas) {
  const cards = [...atlas.querySelectorAll("figure.card")];
  if (cards.length < 2) return;
  const names = cards.map((card, own) => `${own + 1}. ${card.closest("section").querySelector("h3").textContent}: ${card.querySelector("figcaption b").textContent}`);
  const sides = [0, 1].map((side) => {
    const place = make("div");
    const select = make("select", { "aria-label": side ? "Second lesion" : "First lesion" }, ...names.map((name) => make("option", {}, name)));
    select.onchange = () => place.replaceChildren(cards[select.selectedIndex].cloneNode(true));
    select.selectedIndex = side;
    select.onchange();
    return make("div", {}, select, place);
  });
  const both = make("div.two.pair", {}, ...sides);
  atlas.querySelector(".alike").append(make("details.comparing", {}, make("summary", {}, "Any two, side by side"), marksSwitch(atlas), both));
}

// Returns the quiz, if there is one.
function startTeaching(root) {
  root.classList.add("live");
  root.querySelectorAll(".atlas").forEach(startAtlas);
  const steps = [...root.querySelectorAll(".step")];
  if (steps.length) startSteps(steps);
  return root.querySelector(".quiz") && new Quiz(root);
}

function startPack(body) {
  const quiz = startTeaching(body);
  document.addEventListener("keydown", (event) => quiz.press(event));
  const parts = [...body.querySelectorAll("article")];
  const show = () => {
    const open = parts.find((part) => `#${part.id}` === location.hash) ?? body.querySelector(quiz.state.log.length ? "#quiz" : "#atlas");
    for (const part of parts) part.classList.toggle("away", part !== open);
    for (const link of body.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${open.id}`);
    document.activeElement.blur();
    scrollTo(0, 0);
  };
  addEventListener("hashchange", show);
  show();
}
