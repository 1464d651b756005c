// The quiz's screens. Every answer is saved in the browser at once.

class Quiz {
  constructor(root) {
    this.root = root;
    this.stage = root.querySelector(".quiz");
    this.quiz = JSON.parse(atob(this.stage.dataset.bundle));
    this.memory = memory("progress", this.quiz.key);
    this.state = Quiz.fresh();
    this.catchUp();
    addEventListener("storage", () => this.catchUp() && this.draw());
    // A phone keeps a tab open for days, and what is due depends on the date.
    document.addEventListener("visibilitychange", () => this.state.open || this.draw());
    this.draw();
  }

  // `open` is a part, "hand in", "load", or null for the menu. `rounds` holds, by part, its queue and the place in it.
  static fresh() {
    return { resident: newResident(), name: "", log: [], open: null, rounds: {} };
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
    this.isForgetful = this.lastSaved !== JSON.stringify(this.state);
  }

  change(work) {
    if (!this.catchUp()) work(); // otherwise it was meant for a screen that another tab has since left
    this.save();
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
  keyed(selector, words, key, onclick) {
    const node = button(selector, words, key, onclick);
    if (key) this.keys[key.toLowerCase()] = () => node.click();
    return node;
  }

  action(selector, words, key, work) {
    return this.keyed(selector, words, key, () => this.change(work));
  }

  goTo(open, words) {
    return this.action("", words, "", () => (this.state.open = open));
  }

  draw() {
    this.keys = {};
    const { open, rounds, log } = this.state;
    const round = rounds[open];
    const [back, handIn] = [this.goTo(null, "Menu"), log.length ? this.goTo("hand in", "Hand in") : ""];
    if (open === "hand in") return this.show("Hand in", [back], handInScreen(this.quiz, () => this.state, (name) => this.rename(name)));
    if (open === "load") return this.show("Load progress", [back], loadScreen(this.quiz, (found) => this.load(found)));
    if (!round) return this.show("Quiz", [handIn, this.goTo("load", "Load progress")], ...this.menu());
    const title = this.quiz.parts[open];
    if (round.place >= round.queue.length) return this.show(title, [handIn, back], ...this.results(round));
    const id = round.queue[round.place];
    const place = make("span.small", {}, ` ${title}, ${round.place + 1} of ${round.queue.length}`);
    return this.show([`Case ${id + 1}`, place], [back], round.answered ? this.feedback(round, id) : this.question(round, id));
  }

  show(title, buttons, ...content) {
    const bar = make("div.bar", {}, make("h3", {}, ...[title].flat()), make("div.options", {}, ...buttons));
    const warning = this.isForgetful ? make("p.warning", {}, "This browser keeps nothing. Save your answers under Hand in before you leave.") : "";
    this.stage.replaceChildren(make("div.screen", {}, bar, warning, ...content));
    for (const image of this.stage.querySelectorAll("img")) image.loading = "eager";
  }

  menu() {
    const { quiz, state } = this;
    const cards = Object.keys(quiz.parts).filter((part) => idsOf(quiz, part).length).map((part, number) => {
      const left = unseen(quiz, state.log, part).length;
      const words = {
        before: `${idsOf(quiz, part).length} cases, before you read the atlas.`,
        practice: `${nextReturn(quiz, state.log)} ${left ? `${plural(left, "new case")}, in rounds of ${quiz.round}.` : "You have seen every case."}`,
        after: `${idsOf(quiz, part).length} more, when you have practised.`,
      };
      return make("div.round", {}, make("h4", {}, quiz.parts[part]), make("p", {}, words[part]), this.starter(part, `${number + 1}`));
    });
    const forget = () => confirm("Forget all your answers?") && (this.state = Quiz.fresh());
    return [
      make("div.three.rounds", {}, ...cards),
      progressTable(quiz, state.log),
      make("p.small", {}, `Quiz ${quiz.key}. Your answers stay in this browser until you hand them in.`),
      make("div.options", {}, state.log.length ? this.action("", "Start afresh", "", forget) : "", ...this.printing()),
    ];
  }

  // The button that opens a part, if it has anything to show.
  starter(part, key, words = "") {
    const { quiz, state } = this;
    const title = quiz.parts[part].toLowerCase();
    const round = state.rounds[part];
    const isBegun = round && round.place < round.queue.length;
    const fresh = () => {
      if (part === "practice") return { queue: nextRound(quiz, state.log, today()), place: 0 };
      const left = unseen(quiz, state.log, part);
      return { queue: [...idsOf(quiz, part).filter((id) => !left.includes(id)), ...left], place: idsOf(quiz, part).length - left.length };
    };
    const { queue, place } = isBegun ? round : fresh();
    if (!queue.length) return "";
    const [selector, verb] = place === queue.length ? ["", "Results of"] : [".primary", isBegun || place ? "Continue" : "Start"];
    return this.action(selector, words || `${verb} ${title}`, key, () => {
      state.rounds[part] = isBegun ? round : fresh();
      state.open = part;
    });
  }

  rename(name) {
    this.catchUp();
    this.state.name = name;
    this.save();
  }

  load({ name, resident, log }) {
    const own = this.state;
    const isTheirs = own.resident === resident;
    if (!isTheirs && own.log.length && !confirm(`Replace the ${plural(own.log.length, "answer")} in this browser? They were begun separately.`)) return;
    this.change(() => (this.state = { ...Quiz.fresh(), resident, name: name || (isTheirs ? own.name : ""), log: mergedLogs(isTheirs ? own.log : [], log) }));
  }

  // Only the pack prints: the dashboard would print its own frame too.
  printing() {
    const onPaper = (words, what) =>
      button("", words, "", async () => {
        await Promise.all([...this.root.querySelectorAll(".worksheet img")].map((image) => Object.assign(image, { loading: "eager" }).decode()));
        this.root.dataset.printed = what;
        this.root.querySelector(".key").open = what === "key";
        print();
      });
    if (this.root !== document.body) return [];
    onafterprint = () => {
      delete this.root.dataset.printed;
      this.root.querySelector(".key").open = false;
    };
    return [onPaper("Print the worksheet", "worksheet"), onPaper("Print the answers", "key")];
  }

  // Choosing moves nothing on the screen, so a second tap lands on the same button.
  question(round, id) {
    const { quiz } = this;
    const [photographs, given] = [this.photographs(id), {}];
    const history = quiz.cases[id].history ? make("p", {}, quiz.cases[id].history) : "";
    if (photographs.length > 1 && !round.dermoscopy) {
      const next = this.action(".primary", "Show dermoscopy", "D", () => (round.dermoscopy = true));
      return make("div.two.case", {}, photographs[0], make("div", {}, history, make("p", {}, "What do you think, so far?"), next));
    }
    const row = (selector, question, buttons) => make(`fieldset${selector}`, {}, make("legend", {}, question), make("div.choices", {}, ...buttons));
    const answer = (action) => () => {
      this.state.log.push({ day: today(), id, ...given, action });
      if (this.state.open === "practice") round.answered = true;
      else this.advance(round);
    };
    const actions = row("", "What would you do?", quiz.actions.map((words, action) => this.action("", words, "RWB"[action], answer(action))));
    const choosing = (name, options) => {
      const buttons = options.map(([words, key], value) =>
        this.keyed("", words, key, () => {
          given[name] = value;
          buttons.forEach((node, own) => node.setAttribute("aria-pressed", own === value));
          actions.disabled = !("said" in given && "sure" in given);
        }),
      );
      for (const node of buttons) node.setAttribute("aria-pressed", false);
      return buttons;
    };
    actions.disabled = true;
    const asked = [
      row(".diagnoses", "What is it?", choosing("said", quiz.choices.map(({ name, key }) => [name, key]))),
      row("", "How sure are you?", choosing("sure", quiz.sureness.map((words, sure) => [words, `${sure + 1}`]))),
      actions,
    ];
    return make("div.two.case", {}, photographs.length > 1 ? this.switched(id, photographs, 1) : photographs[0], make("div", {}, history, ...asked));
  }

  advance(round) {
    Object.assign(round, { place: round.place + 1, answered: false, dermoscopy: false });
  }

  feedback(round, id) {
    const answer = this.state.log.findLast((one) => one.id === id);
    const views = this.views(answer);
    const options = [...views.querySelectorAll("input")];
    this.keys.o = () => options[(options.findIndex((option) => option.checked) + 1) % options.length]?.click();
    const verdict = make(`p.lead.${isRight(this.quiz, answer) ? "right" : "wrong"}`, { role: "status" }, verdictOf(this.quiz, answer));
    const next = this.action(".primary.next", "Next", "Enter", () => this.advance(round));
    return make("div.two.case", {}, views, make("div", {}, verdict, ...explanation(this.quiz, answer), next));
  }

  results(round) {
    const { quiz, state } = this;
    const isPractice = state.open === "practice";
    const among = firstAnswers(isPractice ? [...state.log].reverse() : state.log);
    const answersTo = (ids) => ids.flatMap((id) => among.filter((answer) => answer.id === id));
    const answers = answersTo(round.queue);
    const missed = answers.filter((answer) => !isRight(quiz, answer));
    const before = state.open === "after" && !unseen(quiz, state.log, "before").length && answersTo(idsOf(quiz, "before"));
    const review = (answer) =>
      make("figure.card", {}, make("h4", {}, `Case ${answer.id + 1}`), this.views(answer), make("p", {}, make("b", {}, verdictOf(quiz, answer))), ...explanation(quiz, answer));
    return [
      make("p.lead", {}, scoreOf(quiz, answers)),
      before ? make("p", {}, `In the test before: ${scoreOf(quiz, before)} So few cases cannot prove a gain.`) : "",
      make("p", {}, nextReturn(quiz, state.log)),
      isPractice ? this.starter("practice", "Enter", "Next round") : "",
      make("div.three.missed", {}, ...missed.map(review)),
    ];
  }

  photographs(id) {
    return [...this.root.querySelectorAll(`[data-case="${id}"] > div`)].map((frame) => frame.cloneNode(true));
  }

  // The photographs; their overlays; and the lesion most like it of the diagnosis that was given, if that has been seen.
  views({ id, said }) {
    const photographs = this.photographs(id);
    const overlays = [...this.root.querySelector(`[data-overlays="${id}"]`).children].map((overlay) => overlay.cloneNode(true));
    for (const overlay of overlays.filter((one) => "over" in one.dataset)) {
      overlay.firstElementChild.prepend(photographs[overlay.dataset.over].querySelector("img").cloneNode());
    }
    const alike = this.quiz.cases[id].alike[said].find((other) => isSeen(this.state.log, other));
    const compared = alike === undefined ? [] : this.photographs(alike).slice(-1);
    for (const frame of compared) frame.dataset.label = `Compare: ${this.quiz.choices[said].name.toLowerCase()}`;
    const frames = [...photographs, ...overlays, ...compared];
    return frames.length > 1 ? this.switched(id, frames, photographs.length - !overlays.length) : frames[0];
  }

  switched(id, frames, first) {
    const options = frames.map((frame, place) => {
      frame.className = "frame";
      return make("label", {}, make("input", { type: "radio", name: `case-${id}`, ...(place === first ? { checked: "" } : {}) }), frame.dataset.label);
    });
    return make("div.switch", {}, make("div.options", {}, ...options), make("div.frames", {}, ...frames));
  }
}
