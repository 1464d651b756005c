// The two screens on which a resident's answers leave the browser, and come into it.

function handInScreen(quiz, state, rename) {
  const line = make("textarea.code", { readonly: "", rows: 4, "aria-label": "Your code", onfocus: () => line.select() });
  const file = make("a.button.primary", { download: `answers-${quiz.key}-${state().resident}.txt` }, "Save as a file");
  const fill = () => {
    line.value = writeCode(quiz, state());
    file.href = `data:text/plain;charset=utf-8,${encodeURIComponent(line.value.toWellFormed?.() ?? line.value)}%0A`;
  };
  const name = make("input", { type: "text", maxlength: 60, value: state().name, autocomplete: "off" });
  name.oninput = () => {
    rename(name.value);
    fill();
  };
  const copy = button("", "Copy", "", () => {
    line.select();
    if (document.execCommand("copy")) copy.textContent = "Copied";
  });
  fill();
  return make(
    "div.hand-in",
    {},
    make("label", {}, "Your name, or an alias", name),
    line,
    make("div.options", {}, file, copy),
    make("p", {}, "Send either to your teacher, as often as you like. It holds all your answers so far."),
    make("p", {}, "To go on elsewhere, open the class there and press Load progress."),
  );
}

// `take` is given what readCode found.
function loadScreen(quiz, take) {
  const problem = make("p.warning", { role: "alert", hidden: "" });
  const read = (text) => {
    try {
      take(readCode(quiz, text));
    } catch (error) {
      Object.assign(problem, { textContent: error.message, hidden: false });
    }
  };
  const line = make("textarea.code", { rows: 4 });
  const file = make("input", { type: "file", accept: ".txt,text/plain", onchange: async () => file.files[0] && read(await file.files[0].slice(0, 1e5).text()) });
  return make(
    "div.hand-in",
    {},
    make("label", {}, "The file that you saved under Hand in", file),
    make("label", {}, "Or paste its code", line),
    problem,
    button(".primary", "Load", "", () => read(line.value)),
  );
}
