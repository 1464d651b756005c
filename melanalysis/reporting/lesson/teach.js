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

// Any two of the atlas's lesions, side by side.
function startComparing(root) {
  const cards = [...root.querySelectorAll("section:not(.step) figure.card")];
  if (cards.length < 2) return;
  const sides = [0, 1].map((side) => {
    const place = make("div");
    const names = cards.map((card, own) => `${own + 1}. ${card.closest("section").firstElementChild.textContent}: ${card.querySelector("figcaption b").textContent}`);
    const select = make("select", { "aria-label": side ? "Second lesion" : "First lesion" }, ...names.map((name) => make("option", {}, name)));
    select.onchange = () => {
      const copy = cards[select.selectedIndex].cloneNode(true);
      for (const input of copy.querySelectorAll("input")) input.name = `side-${side}`;
      place.replaceChildren(copy);
    };
    select.selectedIndex = side ? cards.length - 1 : 0;
    select.onchange();
    return make("div", {}, select, place);
  });
  cards.at(-1).closest("section").after(make("section.comparing", {}, make("h3", {}, "Any two, side by side"), make("div.two.pair", {}, ...sides)));
}

// Returns what should hear the keyboard.
function startTeaching(root) {
  root.classList.add("live");
  startComparing(root);
  const steps = [...root.querySelectorAll(".step")];
  if (steps.length) startSteps(steps);
  const quiz = root.querySelector(".quiz") && new Quiz(root);
  return (event) => quiz?.press(event);
}

function startPack(body) {
  document.addEventListener("keydown", startTeaching(body));
  const parts = [...body.querySelectorAll("article")];
  const show = () => {
    const open = parts.find((part) => `#${part.id}` === location.hash) ?? parts[0];
    for (const part of parts) part.classList.toggle("away", part !== open);
    for (const link of body.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${open.id}`);
    document.activeElement.blur();
    scrollTo(0, 0);
  };
  addEventListener("hashchange", show);
  show();
}
