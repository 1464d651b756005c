// The quiz: three rounds, each a queue of cases. Every answer is saved in the browser at once.

const ROUNDS = {
  before: ["Test before", "Take it before the atlas and the lesson. Answers come at the end."],
  practice: ["Practice", "Each answer is explained, and the kinds that you miss come back."],
  after: ["Test after", "New lesions, as hard as those of the first test."],
};

// Storage may be refused, as in a private window. The page then works until it is closed.
function memory(name, content, storage = "localStorage") {
  const key = `melanalysis-${name}-${[...content].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) >>> 0, 0)}`;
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

const button = (selector, words, key, onclick) =>
  make(`button${selector}`, { type: "button", onclick }, words, key ? make("kbd", { "aria-hidden": true }, key) : "");

class Quiz {
  constructor(root) {
    this.root = root;
    this.stage = root.querySelector(".quiz");
    this.cases = JSON.parse(atob(this.stage.dataset.bundle));
    this.memory = memory("answers", this.stage.dataset.key);
    this.state = Quiz.fresh();
    this.catchUp();
    addEventListener("storage", () => this.catchUp() && this.draw());
    this.draw();
  }

  static fresh() {
    const resident = Array.from(crypto.getRandomValues(new Uint8Array(4)), (byte) => LETTERS[byte % LETTERS.length]).join("");
    return { open: null, rounds: {}, name: "", resident };
  }

  // Takes over what another tab has saved, and says whether there was any.
  catchUp() {
    const saved = this.memory.read();
    if (!saved || JSON.stringify(saved) === this.lastSaved) return false;
    [this.state, this.lastSaved] = [saved, JSON.stringify(saved)];
    return true;
  }

  save() {
    this.memory.write(this.state);
    this.lastSaved = JSON.stringify(this.memory.read());
  }

  get round() {
    return this.state.rounds[this.state.open];
  }

  idsOf(name) {
    return [...this.cases.keys()].filter((id) => this.cases[id].part === name);
  }

  change(work) {
    if (!this.catchUp()) work(); // otherwise it was meant for a question that has since been answered
    this.save();
    this.draw();
    this.stage.focus({ preventScroll: true });
    if (this.stage.getBoundingClientRect().top < 0) this.stage.scrollIntoView();
    [...this.stage.querySelectorAll(".choices")].slice(1).at(-1)?.scrollIntoView({ block: "nearest" });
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
        this.state.rounds[name] ??= { queue: this.idsOf(name), answers: [], place: 0, given: {} };
        this.state.open = name;
      });
      return make("div.round", {}, make("h3", {}, title), make("p", {}, `${this.idsOf(name).length} cases. ${words}`), start);
    });
    const forget = () => confirm("Forget all your answers?") && (this.state = Quiz.fresh());
    return [
      make("p.lead", {}, "Melanoma or not? You answer first, then a model does."),
      make("div.three", {}, ...cards),
      make("p.small", {}, `${names.includes("before") ? "" : "There are too few lesions for a test before and after. "}Your answers stay in this browser until you hand them in.`),
      ...this.handIn(),
      make("div.options", {}, Object.keys(this.state.rounds).length ? this.action("", "Start afresh", "", forget) : "", ...this.printing()),
    ];
  }

  handIn() {
    const answers = Object.values(this.state.rounds).flatMap((round) => round.answers);
    if (!answers.length) return [];
    const code = handInCode(this.stage.dataset.key, this.state.resident, this.cases, answers);
    const line = make("textarea.code", { readonly: "", rows: 3, "aria-label": "Your code", onfocus: () => line.select() });
    const file = make("a.button", { download: `answers-${this.state.resident}.txt` }, "Save as a file");
    const fill = () => {
      line.value = this.state.name.trim() ? `${this.state.name.trim()}: ${code}` : code;
      file.href = `data:text/plain;charset=utf-8,${encodeURIComponent(line.value.toWellFormed?.() ?? line.value)}%0A`;
    };
    const name = make("input", { type: "text", maxlength: 60, value: this.state.name, autocomplete: "off" });
    name.oninput = () => {
      this.catchUp();
      this.state.name = name.value;
      this.save();
      fill();
    };
    const copy = button("", "Copy", "", () => {
      line.select();
      if (document.execCommand("copy")) copy.textContent = "Copied";
    });
    fill();
    const parts = [make("label", {}, "Your name, or an alias", name), line, make("div.options", {}, copy, file)];
    return [make("div.round.hand-in", {}, make("h3", {}, "Hand in"), make("p", {}, "Send this line, or the file, to your teacher."), ...parts)];
  }

  // Only the pack prints: the dashboard would print its own frame too.
  printing() {
    const onPaper = (words, answers) =>
      button("", words, "", () => {
        this.root.querySelector(".key").open = answers;
        print();
      });
    return this.root === document.body ? [onPaper("Print", false), onPaper("Print with the answers", true)] : [];
  }

  question() {
    const { round } = this;
    const id = round.queue[round.place];
    const answer = round.answers[round.place];
    if (answer) {
      const views = this.views(id, this.photographs(id).length);
      const options = [...views.querySelectorAll("input")];
      this.keys.o = () => options[(options.findIndex((option) => option.checked) + 1) % options.length].click();
      const right = isRight(this.cases, answer);
      const mark = make(`p.lead.${right ? "right" : "wrong"}`, { role: "status" }, right ? "✓ You were right." : "✗ Not this time.");
      const next = this.action(".primary", "Next", "Enter", () => (round.place += 1));
      return make("div.two.case", {}, views, make("div", {}, mark, ...this.explanation(answer), next, make("p.small.keys", {}, "O changes the overlay.")));
    }
    const [{ given }, photographs, { history }] = [round, this.photographs(id), this.cases[id]];
    const ask = (question, choices) => [make("p.lead", {}, question), make("div.choices", {}, ...choices)];
    const choice = (name, value, words, key) => {
      const node = this.action("", words, key, () => (given[name] = value));
      node.setAttribute("aria-pressed", given[name] === value);
      return node;
    };
    const asked = [];
    const waiting = photographs.length > 1 && !given.dermoscopy;
    if (waiting) {
      asked.push(...ask("What do you think, so far?", [choice("dermoscopy", true, "Show dermoscopy", "D")]));
    } else {
      asked.push(...ask("Is this a melanoma?", [choice("melanoma", true, "Melanoma", "M"), choice("melanoma", false, "Not melanoma", "N")]));
    }
    if ("melanoma" in given) {
      asked.push(...ask("How sure are you?", SURENESS.map((words, sure) => choice("sure", sure, words, `${sure + 1}`))));
    }
    if ("sure" in given) {
      asked.push(...ask("What would you do?", ACTIONS.map((words, action) => this.action("", words, "RWB"[action], () => this.answer(id, action)))));
    }
    const shown = waiting || photographs.length === 1 ? photographs[0] : this.switched(id, photographs, 1);
    return make("div.two.case", {}, make("div", {}, history ? make("p", {}, history) : "", shown), make("div", {}, ...asked));
  }

  answer(id, action) {
    const { round } = this;
    const answer = { id, melanoma: round.given.melanoma, sure: round.given.sure, action };
    round.answers.push(answer);
    round.given = {};
    if (this.state.open !== "practice") round.place += 1;
    else if (!isRight(this.cases, answer)) bringBack(this.cases, round.queue, round.place);
  }

  results() {
    const { open, rounds } = this.state;
    const earlier = open === "after" && rounds.before?.answers.length ? rounds.before.answers : null;
    const review = (answer) => make("figure.card", {}, this.views(answer.id, 0), ...this.explanation(answer));
    const results = resultsOf(this.cases, counted(this.cases, open, this.round.answers), earlier, review);
    return open === "after" ? [...results.slice(0, 2), ...this.handIn(), ...results.slice(2)] : results;
  }

  explanation({ id, melanoma: said, sure, action }) {
    const { melanoma, diagnosis, sentences, note } = this.cases[id];
    const yours = ` You said ${said ? "" : "not "}melanoma (${SURENESS[sure].toLowerCase()}), and would ${ACTIONS[action].toLowerCase()}.`;
    return [
      make("p", {}, make(melanoma ? "b.melanoma" : "b.other", {}, `${diagnosis}.`), yours),
      ...sentences.map((sentence) => make("p", {}, sentence)),
      note ? make("p.note", {}, `Teacher's note: ${note}`) : "",
    ];
  }

  photographs(id) {
    return [...this.root.querySelectorAll(`[data-case="${id}"] > div`)].map((frame) => frame.cloneNode(true));
  }

  views(id, first) {
    const overlays = [...this.root.querySelector(`[data-overlays="${id}"]`).children].map((x) => x.cloneNode(true));
    return this.switched(id, [...this.photographs(id), ...overlays], first);
  }

  switched(id, frames, first) {
    const options = frames.map((frame, place) => {
      frame.className = "frame";
      const checked = place === Math.min(first, frames.length - 1) ? { checked: "" } : {};
      return make("label", {}, make("input", { type: "radio", name: `case-${id}`, ...checked }), frame.dataset.label);
    });
    return make("div.switch", {}, make("div.options", {}, ...options), make("div.frames", {}, ...frames));
  }
}
