// Put in front of every component. Users' text only ever enters the page as text nodes.

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A component runs again whenever its data or the theme changes; its root node, and the state on it, stay.
function rootOf(parent, className, build = () => {}) {
  let root = parent.querySelector(`:scope > .${className}`);
  if (!root) {
    root = parent.appendChild(element("div", { className }));
    build(root);
  }
  return root;
}

function plotlyReady() {
  return new Promise((resolve) => {
    if (window.Plotly) resolve();
    else window.addEventListener("plotly-ready", resolve, { once: true });
  });
}

function themeOf(node) {
  const style = getComputedStyle(node);
  const read = (name) => style.getPropertyValue(`--st-${name}`).trim();
  return { text: read("text-color"), font: read("font"), background: read("background-color") };
}

// Plotly works in steps, and throws if a chart is changed or purged between them. So each task waits for the last.
function inTurn(chart, task) {
  return (chart.turn = Promise.allSettled([chart.turn]).then(task));
}

// Says whether the chart was still on the page.
async function draw(chart, figure, name) {
  const theme = themeOf(chart);
  const clear = "rgba(0,0,0,0)";
  const font = { ...figure.layout.font, color: theme.text, family: theme.font };
  const modebar = { bgcolor: clear, color: "#8a9099", activecolor: theme.text };
  chart.style.height = `${figure.layout.height}px`;
  await plotlyReady();
  if (!chart.isConnected) return false;
  // Given other buttons than last time, Plotly would throw the chart away and build it again.
  chart.buttons ??= buttonsFor(figure, name);
  const layout = { ...figure.layout, font, modebar, paper_bgcolor: clear, plot_bgcolor: clear };
  await Plotly.react(chart, figure.data, layout, { displaylogo: false, modeBarButtons: chart.buttons });
  chart.resizing ??= watchWidth(chart);
  return true;
}

// Listed one by one, so that no button that sends a chart to an outside service can appear.
function buttonsFor(figure, name) {
  const saving = savingButtons(figure, name);
  const click = (chart) => Plotly.relayout(chart, { "scene.camera": { up: { x: 0, y: 0, z: 1 }, ...structuredClone(chart.openingCamera) } });
  return [[...saving, figure.layout.scene ? { name: "reset", title: "Reset the view", icon: Plotly.Icons.home, click } : "resetScale2d"]];
}

function watchWidth(chart) {
  let width = chart.clientWidth;
  const resize = async () => {
    if (!chart.resizing || !chart.offsetParent || Math.abs(chart.clientWidth - width) <= 1) return;
    width = chart.clientWidth;
    await Plotly.relayout(chart, { autosize: true });
  };
  const observer = new ResizeObserver(() => inTurn(chart, resize));
  observer.observe(chart);
  return observer;
}

// Browsers allow few WebGL contexts, so a chart that leaves the page gives its own back.
function release(chart) {
  if (!chart.resizing) return;
  chart.resizing.disconnect();
  chart.resizing = null;
  Plotly.purge(chart);
}
