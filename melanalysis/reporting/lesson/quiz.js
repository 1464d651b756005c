// The quiz: three rounds, each a queue of cases. Every answer is saved in the browser at once.

const ROUNDS = {
  before: ["Test before", "Take it before the atlas and the lesson. Answers come at the end."],
  practice: ["Practice", "Each answer is explained, and the kinds that you miss come back."],
  after: ["Test after", "New lesions, as hard as those of the first test."],
};

// Storage may be refused, as in a private window. The page then works until it is closed.
function memory(name, content) {
  const key = `melanalysis-${name}-${[...content].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) >>> 0, 0)}`;
  const attempt = (work) => {
    try {
      return work();
    } catch {
      return null;
    }
  };
  return {
    read: () => attempt(() => JSON.parse(localStorage.getItem(key))),
    write: (value) => attempt(() => localStorage.setItem(key, JSON.stringify(value))),
  };
}

const button = (selector, words, key, onclick) =>
  make(`button${selector}`, { type: "button", onclick }, words, key ? make("kbd", { "aria-hidden": true }, key) : "");

class Quiz {
  constructor(root) {
    this.root = root;
    this.stage = root.querySelector(".quiz");
    this.cases = JSON.parse(atob(this.stage.dataset.bundle));
    this.memory = memory("quiz", this.cases.map(({ part, margin }) => part + margin).join()); // a new note is no new quiz
    this.state = this.memory.read() ?? { open: null, rounds: {} };
    this.draw();
  }

  get round() {
    return this.state.rounds[this.state.open];
  }

  idsOf(name) {
    return [...this.cases.keys()].filter((id) => this.cases[id].part === name);
  }

  change(work) {
    work();
    this.memory.write(this.state);
    this.draw();
    this.stage.focus({ preventScroll: true });
    if (this.stage.getBoundingClientRect().top < 0) this.stage.scrollIntoView();
  }

  press(event) {
    const target = event.composedPath()[0];
    const key = event.key.toLowerCase();
    const typing = target.matches?.("select, textarea, input:not([type=radio])");
    const busy = typing || (key === "enter" && target.matches?.("button, a, summary"));
    if (busy || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !this.stage.offsetParent) return;
    if (!Object.hasOwn(this.keys, key)) return;
    event.preventDefault();
    this.keys[key]();
  }

  // A button whose key does the same, for as long as it is on show.
  action(selector, words, key, work) {
    const act = () => this.change(work);
    if (key) this.keys[key.toLowerCase()] = act;
    return button(selector, words, key, act);
  }

  draw() {
    this.keys = {};
    const { round } = this;
    if (!round) return this.stage.replaceChildren(...this.menu());
    const done = round.place >= round.queue.length;
    const title = `${ROUNDS[this.state.open][0]}: ${done ? "results" : `case ${round.place + 1} of ${round.queue.length}`}`;
    const back = this.action("", "All rounds", "", () => (this.state.open = null));
    return this.stage.replaceChildren(make("div.bar", {}, make("h3", {}, title), back), ...(done ? this.results() : [this.question()]));
  }

  menu() {
    const names = Object.keys(ROUNDS).filter((name) => this.idsOf(name).length);
    const cards = names.map((name, place) => {
      const [title, words] = ROUNDS[name];
      const round = this.state.rounds[name];
      const verb = !round ? "Start" : round.place < round.queue.length ? "Continue" : "Results of";
      const start = this.action(".primary", `${verb} ${title.toLowerCase()}`, `${place + 1}`, () => {
        this.state.rounds[name] ??= { queue: this.idsOf(name), answers: [], place: 0, said: null };
        this.state.open = name;
      });
      return make("div.round", {}, make("h3", {}, title), make("p", {}, `${this.idsOf(name).length} cases. ${words}`), start);
    });
    const forget = () => confirm("Forget all your answers?") && (this.state.rounds = {});
    return [
      make("p.lead", {}, "Melanoma or not? You answer first; then see how a model that never saw the lesion did."),
      make("div.three", {}, ...cards),
      make("p.small", {}, `${names.includes("before") ? "" : "There are too few lesions for a test before and after. "}Your answers stay in this browser.`),
      Object.keys(this.state.rounds).length ? this.action("", "Start afresh", "", forget) : "",
    ];
  }

  question() {
    const { round } = this;
    const id = round.queue[round.place];
    const answer = round.answers[round.place];
    if (answer) {
      const views = this.views(id, 1);
      const options = [...views.querySelectorAll("input")];
      this.keys.o = () => options[(options.findIndex((option) => option.checked) + 1) % options.length].click();
      const right = isRight(this.cases, answer);
      const mark = make(`p.lead.${right ? "right" : "wrong"}`, { role: "status" }, right ? "✓ You were right." : "✗ Not this time.");
      const next = this.action(".primary", "Next", "Enter", () => (round.place += 1));
      return make("div.two.case", {}, views, make("div", {}, mark, ...this.explanation(answer), next, make("p.small.keys", {}, "O changes the overlay.")));
    }
    const call = (melanoma, words, key) => {
      const node = this.action("", words, key, () => (round.said = melanoma));
      node.setAttribute("aria-pressed", round.said === melanoma);
      return node;
    };
    const asked = [make("p.lead", {}, "Is this a melanoma?"), make("div.choices", {}, call(true, "Melanoma", "M"), call(false, "Not melanoma", "N"))];
    if (round.said !== null) {
      const levels = SURENESS.map((words, sure) => this.action("", words, `${sure + 1}`, () => this.answer(id, sure)));
      asked.push(make("p.lead", {}, "How sure are you?"), make("div.choices", {}, ...levels));
    }
    return make("div.two.case", {}, this.picture(id), make("div", {}, ...asked));
  }

  answer(id, sure) {
    const { round } = this;
    const answer = { id, melanoma: round.said, sure };
    round.answers.push(answer);
    round.said = null;
    if (this.state.open !== "practice") round.place += 1;
    else if (!isRight(this.cases, answer)) bringBack(this.cases, round.queue, round.place);
  }

  results() {
    const { open, rounds } = this.state;
    const earlier = open === "after" && rounds.before?.answers.length ? rounds.before.answers : null;
    const review = (answer) => make("figure.card", {}, this.views(answer.id, 0), ...this.explanation(answer));
    return resultsOf(this.cases, counted(this.cases, open, this.round.answers), earlier, review);
  }

  explanation({ id, melanoma: said, sure }) {
    const { melanoma, kind, sentences, note } = this.cases[id];
    const yours = ` You said ${said ? "" : "not "}melanoma (${SURENESS[sure].toLowerCase()}).`;
    return [
      make("p", {}, make(melanoma ? "b.melanoma" : "b.other", {}, `${kind}.`), yours),
      ...sentences.map((sentence) => make("p", {}, sentence)),
      note ? make("p.note", {}, `Teacher's note: ${note}`) : "",
    ];
  }

  picture(id) {
    return this.root.querySelector(`[data-case="${id}"] img`).cloneNode();
  }

  views(id, first) {
    const overlays = [...this.root.querySelector(`[data-overlays="${id}"]`).children].map((x) => x.cloneNode(true));
    const frames = [make("div", { "data-label": "Photograph" }, this.picture(id)), ...overlays];
    const options = frames.map((frame, place) => {
      frame.className = "frame";
      const checked = place === Math.min(first, overlays.length) ? { checked: "" } : {};
      return make("label", {}, make("input", { type: "radio", name: `case-${id}`, ...checked }), frame.dataset.label);
    });
    return make("div.switch", {}, make("div.options", {}, ...options), make("div.frames", {}, ...frames));
  }
}
