// Shows one part of the class. Its HTML is our own, with users' words already escaped.

// Only here can a bar open its lesions: the pack holds just the pictures that it teaches from.
function startBars(root) {
  for (const rate of root.querySelectorAll("[data-colour] .rate")) {
    const sent = { colour: rate.parentElement.dataset.colour, melanoma: rate.classList.contains("cancer") };
    const bar = make("button", { class: rate.className, title: "Show these lesions", onclick: () => root.open(sent) }, ...rate.children);
    rate.replaceWith(bar);
  }
  root.querySelector(".overview:has(button) th:nth-child(2)")?.append(". Click a bar to see them");
}

export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(".teach");
  if (root?.html !== data.html) {
    root?.remove();
    root = parentElement.appendChild(make("div.teach"));
    root.innerHTML = root.html = data.html;
    const quiz = startTeaching(root);
    root.hear = (event) => quiz?.press(event);
    startBars(root);
  }
  root.open = (bar) => setTriggerValue("opened", bar);
  document.addEventListener("keydown", root.hear);
  return () => document.removeEventListener("keydown", root.hear);
}
