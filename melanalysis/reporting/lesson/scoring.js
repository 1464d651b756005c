// The quiz's arithmetic. An answer is { id, melanoma, sure, action }, where id is a place in the bundle.

const SURENESS = ["Guessing", "Fairly sure", "Certain"];
const ACTIONS = ["Reassure", "Monitor", "Biopsy"];

const isRight = (cases, answer) => answer.melanoma === cases[answer.id].melanoma;

// Wilson's 95% interval.
function rate(right, total) {
  if (!total) return { right, total, value: null };
  const squared = 1.96 ** 2;
  const middle = (right + squared / 2) / (total + squared);
  const reach = (1.96 * Math.sqrt((right * (total - right)) / total + squared / 4)) / (total + squared);
  return { right, total, value: right / total, low: Math.max(0, middle - reach), high: Math.min(1, middle + reach) };
}

function score(cases, answers) {
  const among = (keep) => {
    const own = answers.filter(keep);
    return rate(own.filter((answer) => isRight(cases, answer)).length, own.length);
  };
  return {
    overall: among(() => true),
    sensitivity: among((answer) => cases[answer.id].melanoma),
    specificity: among((answer) => !cases[answer.id].melanoma),
    bySureness: SURENESS.map((_, sure) => among((answer) => answer.sure === sure)),
  };
}

const modelsAnswers = (cases, answers, cut = 0) => answers.map(({ id }) => ({ id, melanoma: cases[id].margin > cut }));

// [false-positive rate, sensitivity] as the model's threshold falls. Tied cases move together.
function rocCurve(cases, answers) {
  const cuts = [...new Set(answers.map(({ id }) => cases[id].margin))].sort((a, b) => b - a);
  return [...cuts, -Infinity].map((cut) => {
    const { sensitivity, specificity } = score(cases, modelsAnswers(cases, answers, cut));
    return [1 - specificity.value, sensitivity.value];
  });
}

// Cases that came back were chosen by the learner's own misses, so they would skew the score.
const counted = (cases, round, answers) =>
  answers.filter(({ id }, place) => cases[id].part === round && answers.findIndex((other) => other.id === id) === place);

// After a miss, an unseen case of the same kind joins the queue; if there is none, the same case does, once.
function bringBack(cases, queue, place) {
  const missed = queue[place];
  const spare = cases.findIndex(
    (other, id) => other.part === "spare" && other.kind === cases[missed].kind && !queue.includes(id),
  );
  if (spare < 0 && queue.indexOf(missed) !== queue.lastIndexOf(missed)) return;
  queue.splice(place + 3 + Math.floor(Math.random() * 4), 0, spare < 0 ? missed : spare);
}

function crc32(text) {
  let sum = -1;
  for (const letter of text) {
    sum ^= letter.charCodeAt(0);
    for (let bit = 0; bit < 8; bit += 1) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

// The first answer to each case, as teaching/hand_ins.py reads it.
function handInCode(key, resident, cases, answers) {
  const letterOf = (answer) => (answer ? LETTERS[9 * answer.melanoma + 3 * answer.sure + answer.action] : UNANSWERED);
  const letters = cases.map((_, id) => letterOf(answers.find((answer) => answer.id === id))).join("");
  const check = (crc32(key + resident + letters) % 16 ** 5).toString(16).toUpperCase().padStart(5, "0");
  return ["MEL", key, resident, ...letters.match(/.{1,10}/g), check].join("-");
}
