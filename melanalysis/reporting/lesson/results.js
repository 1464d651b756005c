// What a resident is told: of one answer, of a round, and of their progress.

const dateOf = (day) => new Date(day * DAY).toLocaleDateString("en-GB", { weekday: "long", day: "numeric", month: "long", timeZone: "UTC" });

function verdictOf(quiz, answer) {
  const mark = markOf(quiz, answer);
  if (mark === "unsafe") return `✗ A cancer was ${answer.action ? "only monitored" : "reassured"}.`;
  if (!isNamed(quiz, answer)) return "✗ Not that diagnosis.";
  if (!isRight(quiz, answer)) return "✗ The right diagnosis, but not the right action.";
  if (mark === "unmarked") return "Not a melanoma, as you said. But it may be another cancer.";
  return mark === "right" ? "✓ You were right." : "✓ The right diagnosis.";
}

function explanation(quiz, answer) {
  const { truth, diagnosis, sentences, note } = quiz.cases[answer.id];
  const [right, said] = [quiz.choices[truth], quiz.choices[answer.said]];
  const { sign, reason } = quiz.marks[markOf(quiz, answer)];
  return [
    make("p", {}, make(right.cancer ? "b.cancer" : "b.other", {}, `${diagnosis}.`)),
    make(
      "ul.marked",
      {},
      make("li", {}, `${said === right ? "✓" : "✗"} You said ${said.name.toLowerCase()} (${quiz.sureness[answer.sure].toLowerCase()}).`),
      make("li", {}, `${sign} You would ${quiz.actions[answer.action].toLowerCase()}. ${reason}`),
    ),
    note ? make("p.note", {}, `Teacher's note: ${note}`) : "",
    ...[...sentences, right.typical, ...(said === right ? [] : [said.typical])].map((sentence) => make("p", {}, sentence)),
  ];
}

function scoreOf(quiz, answers) {
  const marked = (mark) => answers.filter((answer) => markOf(quiz, answer) === mark);
  const [unsafe, cut] = [marked("unsafe").length, marked("needless").filter(({ action }) => action === 2).length];
  return [
    `${answers.filter((answer) => isRight(quiz, answer)).length} of ${answers.length} right.`,
    ...(unsafe ? [`${plural(unsafe, "cancer")} reassured or only monitored.`] : []),
    ...(cut ? [`${plural(cut, "benign lesion")} biopsied.`] : []),
  ].join(" ");
}

function nextReturn(quiz, log) {
  const coming = returns(quiz, log);
  const due = coming.filter((one) => one.due <= today()).length;
  if (due) return `${plural(due, "missed case")} ${due === 1 ? "is" : "are"} due.`;
  return coming.length ? `Missed cases come back on ${dateOf(coming[0].due)}.` : "";
}

// By diagnosis: how often it was right at first sight and at the last, and what it is most often taken for.
function progressTable(quiz, log) {
  const answers = revealed(quiz, log);
  const rows = quiz.choices.flatMap(({ name }, truth) => {
    const own = answers.filter(({ id }) => quiz.cases[id].truth === truth);
    if (!own.length) return [];
    const cells = [own, [...own].reverse()].map(firstAnswers).map((some) => {
      const right = some.filter((answer) => isRight(quiz, answer)).length;
      return make("td", {}, `${right} of ${some.length}`, make("progress", { value: right, max: some.length, "aria-hidden": true }));
    });
    const counts = quiz.choices.map((_, said) => (said === truth ? 0 : own.filter((answer) => answer.said === said).length));
    const most = Math.max(...counts);
    const taken = most ? make("span.small", {}, `taken for ${quiz.choices[counts.indexOf(most)].name.toLowerCase()}`) : "";
    return [make("tr", {}, make("th", { scope: "row" }, name, taken), ...cells)];
  });
  const header = make("tr", {}, ...["Your progress", "Right at first", "Right now"].map((words) => make("th", {}, words)));
  return rows.length ? make("table.progress", {}, make("thead", {}, header), make("tbody", {}, ...rows)) : "";
}
