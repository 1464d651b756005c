// The line that a resident hands in, and that carries their progress to another device. teaching/codes.py has its format.

function crc32(text) {
  let sum = -1;
  for (const letter of text) {
    sum ^= letter.charCodeAt(0);
    for (let bit = 0; bit < 8; bit += 1) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

const inDigits = (number, base, length) => number.toString(base).toUpperCase().padStart(length, "0");
const checkOf = (key, resident, runs) => inDigits(crc32(key + resident + runs.join("")) % 16 ** 5, 16, 5);
const newResident = () => inDigits(crypto.getRandomValues(new Uint32Array(1))[0] % 36 ** 4, 36, 4);

function writeCode(quiz, { name, resident, log }) {
  const runs = [];
  for (const { day, id, said, sure, action } of log) {
    const start = inDigits(day, 36, 3);
    if (!runs.at(-1)?.startsWith(start) || runs.at(-1).length > 3 * 10) runs.push(start);
    runs[runs.length - 1] += inDigits(9 * (quiz.choices.length * id + said) + 3 * sure + action, 36, 3);
  }
  const code = ["MEL2", quiz.key, resident, ...runs, checkOf(quiz.key, resident, runs)].join("-");
  return name.trim() ? `${name.trim()}: ${code}` : code;
}

// Throws an Error that says what is wrong.
function readCode(quiz, text) {
  const line = text.replace(/[\u2010-\u2015]/g, "-").replace(/(\w-)[ \t]*[\r\n][>\s]*/g, "$1");
  const found = /^(.*?)[\s:]*\bMEL2-(\w{5})-(\w{4})-([A-Z\d-]+)-([A-F\d]{5})(?![\w-])/im.exec(line);
  if (!found) throw new Error("There is no whole code in it.");
  const [key, resident, joined, check] = found.slice(2).map((part) => part.toUpperCase());
  const runs = joined.split("-");
  if (check !== checkOf(key, resident, runs)) throw new Error("The code is mistyped or cut short.");
  if (key !== quiz.key) throw new Error(`The code is from quiz ${key}, and this file holds quiz ${quiz.key}.`);
  const log = runs.flatMap((run) => {
    const [day, ...numbers] = run.match(/.{3}/g).map((digits) => parseInt(digits, 36));
    return numbers.map((number) => {
      const pair = Math.floor(number / 9);
      return { day, id: Math.floor(pair / quiz.choices.length), said: pair % quiz.choices.length, sure: Math.floor(number / 3) % 3, action: number % 3 };
    });
  });
  return { name: found[1].trim(), resident, log };
}

// A case is asked at most once a day, so an answer that is here already stands.
function mergedLogs(own, other) {
  const more = other.filter(({ day, id }) => !own.some((answer) => answer.day === day && answer.id === id));
  return [...own, ...more].sort((first, second) => first.day - second.day);
}
