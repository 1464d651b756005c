// A Plotly figure that reports clicks, and keeps its 3D camera across changes, page switches and reloads.

const marks = (window.melanalysisMarks ??= {});

const cameraKey = (name) => `melanalysis-camera-${name}`;
const savedCamera = (name) => JSON.parse(localStorage.getItem(cameraKey(name)));

function keepCamera(chart, change) {
  const camera = change["scene.camera"];
  if (!camera) return;
  localStorage.setItem(cameraKey(chart.view), JSON.stringify(camera));
  chart.layout.scene.camera = camera; // after a redraw Plotly no longer does, and a saved picture is made from this
}

const pointOf = ({ points: [{ x, y, z, customdata, curveNumber }] }) => ({ x, y, z, customdata, trace: curveNumber });

// In 3D, Plotly takes the start of every drag for a click. Only a press that stays put is one.
function listenIn3d(chart) {
  for (const name of ["plotly_relayouting", "plotly_relayout"]) chart.on(name, (change) => keepCamera(chart, change));
  for (const name of ["plotly_hover", "plotly_click"]) chart.on(name, (event) => (chart.pointed = pointOf(event)));
  chart.on("plotly_unhover", () => (chart.pointed = null));
  chart.onpointerdown = (event) => (chart.pressed = event);
  chart.onpointerup = async ({ x, y, target, pointerType }) => {
    if (!chart.pressed || target.tagName !== "CANVAS" || Math.hypot(x - chart.pressed.x, y - chart.pressed.y) > 4) return;
    // Plotly finds what is under a mouse while it draws the next frames. A finger has not hovered.
    if (pointerType !== "mouse") target.dispatchEvent(new MouseEvent("mousemove", { clientX: x, clientY: y, bubbles: true }));
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    if (chart.pointed) chart.send("clicked", chart.pointed);
  };
}

async function show(chart, data) {
  const figure = JSON.parse(data.figure);
  const { scene } = figure.layout;
  chart.view = data.view;
  chart.openingCamera = structuredClone(scene?.camera);
  if (scene) Object.assign(scene, { camera: savedCamera(data.view) ?? scene.camera, annotations: structuredClone(marks[data.name] ?? []) });
  chart.marked = JSON.stringify(marks[data.name]);
  if (!(await draw(chart, figure, data.name))) return;
  if (!chart.listening && scene) listenIn3d(chart);
  else if (!chart.listening) chart.on("plotly_click", (event) => chart.send("clicked", pointOf(event)));
  chart.listening = true;
  chart.dataset.drawn = Number(chart.dataset.drawn ?? 0) + 1;
}

async function moveMarks(chart, name) {
  if (!chart.listening || !chart.offsetParent || chart.matches(".ma-parked") || chart.marked === JSON.stringify(marks[name])) return;
  chart.marked = JSON.stringify(marks[name]);
  const { camera } = chart.layout.scene;
  await Plotly.relayout(chart, { "scene.annotations": structuredClone(marks[name]), "scene.camera": camera });
}

export default function ({ data, parentElement, setTriggerValue }) {
  const chart = rootOf(parentElement, "ma-plot");
  chart.send = data.clickable ? setTriggerValue : () => {};
  chart.moveMarks = () => inTurn(chart, () => moveMarks(chart, data.name));
  chart.classList.toggle("ma-clickable", data.clickable);
  const wanted = { figure: data.figure, theme: JSON.stringify(themeOf(chart)) };
  chart.classList.toggle("ma-parked", !data.figure);
  if (data.figure && (chart.shown?.figure !== wanted.figure || chart.shown.theme !== wanted.theme)) {
    chart.shown = wanted;
    inTurn(chart, () => chart.shown === wanted && show(chart, data));
  }
  chart.moveMarks();
  return () => {
    chart.shown = null;
    inTurn(chart, () => {
      release(chart);
      chart.listening = false;
    });
  };
}
