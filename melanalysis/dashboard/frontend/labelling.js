// A picture on which the teacher moves or adds a label: a click, or the arrow keys, say where, and a button which colour.

function buildLabelling(root) {
  const ring = element("span", { className: "ma-ring", hidden: true });
  const place = (across, down) => {
    root.point = [across, down].map((part) => Math.min(1, Math.max(0, part)));
    Object.assign(ring.style, { left: `${100 * root.point[0]}%`, top: `${100 * root.point[1]}%` });
    ring.hidden = root.colours.hidden = false;
  };
  root.image = element("img", { tabIndex: 0 });
  root.image.onclick = ({ offsetX, offsetY }) => place(offsetX / root.image.clientWidth, offsetY / root.image.clientHeight);
  root.image.onkeydown = (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Enter: [0, 0] }[event.key];
    if (event.key === "Escape") ring.hidden = root.colours.hidden = true;
    if (!step) return;
    event.preventDefault();
    place(...(root.point ?? [0.5, 0.5]).map((part, axis) => part + 0.02 * step[axis]));
  };
  root.colours = element("div", { className: "ma-colours", hidden: true });
  root.append(element("div", { className: "ma-labelled" }, root.image, ring), root.colours);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement, "ma-labelling", buildLabelling);
  Object.assign(root.image, { src: data.picture, alt: data.words });
  const choice = (colour) => element("button", { ariaLabel: `Label it ${colour}`, onclick: () => setTriggerValue("placed", { colour, point: root.point }) }, colour);
  root.colours.replaceChildren(...data.colours.map(choice));
}
