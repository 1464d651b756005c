// Times a page by the browser's own clock: from the user's press until the last change to a result is on the screen.

const RESULTS = ".ma-plot, .ma-gallery, .ma-keys, .ma-explorer, .ma-borders, [data-testid=stImage], [data-testid=stDataFrame], [data-testid=stMarkdown]";
const POINTERS = ".hoverlayer, .hovertext, .modebar-container";
const watch = (window.stopwatch = { pressed: null, shown: null, ended: null, waiting: 0 });
const roots = [document];

const everywhere = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

// A change is not yet a picture: images have to load, and WebGL draws in another process. Reading a pixel waits for it.
async function stopWhenShown() {
  watch.waiting++;
  await nextFrame();
  const loading = everywhere("img").filter((image) => !image.complete && image.loading !== "lazy");
  if (loading.length) await Promise.allSettled(loading.map((image) => image.decode())).then(nextFrame);
  for (const chart of everywhere(".ma-plot")) {
    const gl = chart.querySelector("#scene canvas")?.getContext("webgl");
    gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }
  watch.shown = performance.now();
  watch.waiting--;
}

function isResult({ target, addedNodes, removedNodes }) {
  const node = target instanceof Text ? target.parentElement : target;
  const nodes = [...addedNodes, ...removedNodes];
  if (node?.closest?.(POINTERS) || (nodes.length && nodes.every((one) => one.matches?.(POINTERS)))) return false;
  const holdsResult = (one) => one.matches?.(RESULTS) || one.querySelector?.(RESULTS);
  return target.getRootNode() instanceof ShadowRoot || node?.closest?.(RESULTS) || [...addedNodes].some(holdsResult);
}

const observer = new MutationObserver((changes) => {
  if (watch.pressed === null) return;
  if (changes.some(({ attributeName }) => attributeName === "data-test-script-state")) watch.ended = performance.now();
  if (changes.some(isResult)) stopWhenShown();
});
const WATCHED = { subtree: true, childList: true, characterData: true, attributeFilter: ["data-drawn", "src", "data-test-script-state"] };
observer.observe(document, WATCHED);

// The Teach page keeps its content in a shadow root, which an observer of the document cannot see into.
const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  roots.push(root);
  observer.observe(root, WATCHED);
  return root;
};

for (const kind of ["pointerup", "keydown"]) addEventListener(kind, (event) => (watch.pressed ??= event.timeStamp), true);
