// What is asked when. All of it follows from the log: answers { day, id, said, sure, action } in the order given, where
// id is a place in quiz.cases, and said one in quiz.choices.

// A missed case comes back after the first gap, in days, and after the next one each time that it is then right.
const GAPS = [1, 4, 14];
const DAY = 86_400_000;

// By the resident's own calendar, from 1970.
function today() {
  const now = new Date();
  return Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()) / DAY;
}

const markOf = (quiz, { id, action }) => quiz.cases[id].marks[action];
const isNamed = (quiz, { id, said }) => said === quiz.cases[id].truth;
const isRight = (quiz, answer) => isNamed(quiz, answer) && quiz.marks[markOf(quiz, answer)].passes;

const idsOf = (quiz, part) => [...quiz.cases.keys()].filter((id) => quiz.cases[id].part === part);
const isSeen = (log, id) => log.some((answer) => answer.id === id);
const unseen = (quiz, log, part) => idsOf(quiz, part).filter((id) => !isSeen(log, id));
const firstAnswers = (log) => log.filter((answer) => answer === log.find(({ id }) => id === answer.id));

// A test's answers count for nothing until it is finished, or they would be given away.
function revealed(quiz, log) {
  const hidden = ["before", "after"].filter((part) => unseen(quiz, log, part).length);
  return log.filter(({ id }) => !hidden.includes(quiz.cases[id].part));
}

// The cases that are still to come back, the earliest first: { id, due, step, said }, where said is from the last miss.
function returns(quiz, log) {
  const waiting = new Map();
  for (const answer of revealed(quiz, log)) {
    const { id, day, said } = answer;
    const last = waiting.get(id);
    if (!isRight(quiz, answer)) waiting.set(id, { id, due: day + GAPS[0], step: 0, said });
    else if (!last || day < last.due) continue;
    else if (last.step + 1 === GAPS.length) waiting.delete(id);
    else waiting.set(id, { ...last, due: day + GAPS[last.step + 1], step: last.step + 1 });
  }
  return [...waiting.values()].sort((first, second) => first.due - second.due);
}

// A case of the diagnosis that it was taken for: the most like it that is new or, just after the miss, an old one.
function lookAlike(quiz, log, { id, said, step }) {
  const alike = quiz.cases[id].alike[said];
  return alike.find((other) => !isSeen(log, other)) ?? (step ? [] : alike.slice(0, 1));
}

// What is due; then a look-alike for each; then new cases.
function nextRound(quiz, log, day) {
  const due = returns(quiz, log).filter((one) => one.due <= day);
  const lookAlikes = due.flatMap((one) => lookAlike(quiz, log, one));
  const wanted = new Set([...due.map(({ id }) => id), ...lookAlikes, ...unseen(quiz, log, "practice")]);
  const round = [...wanted].filter((id) => !log.some((answer) => answer.id === id && answer.day === day)).slice(0, quiz.round);
  if (!due.length) return round;
  // Mixed, or a case's place would say why it is here.
  return round.map((id) => [Math.random(), id]).sort(([first], [second]) => first - second).map(([, id]) => id);
}
