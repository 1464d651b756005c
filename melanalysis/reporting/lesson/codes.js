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

// Throws an Error that says what is wrong. A mail program may have broken the line anywhere, so the code ends at its check.
function readCode(quiz, text) {
  const found = /^[> ]*(.*?)[\s:>]*\bMEL2-([^]*)/im.exec(text.replace(/[\u2010-\u2015]/g, "-"));
  if (!found) throw new Error("There is no code in it.");
  const [key, resident, ...parts] = found[2].replace(/[\s>]/g, "").toUpperCase().split("-");
  const end = parts.findIndex((part, place) => part.startsWith(checkOf(key, resident, parts.slice(0, place))));
  if (end < 1) throw new Error("The code is mistyped or cut short.");
  const runs = parts.slice(0, end);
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
