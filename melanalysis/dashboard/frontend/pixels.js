// Explains the pixel under the cursor, from tables that Python has sent.

function explain(data, place) {
  if (!place) return [data.invitation];
  const swatch = element("i");
  swatch.style.background = data.colours[place - 1];
  return [swatch, data.notes[place - 1]];
}

export default function ({ data, parentElement }) {
  const places = new Uint32Array(Uint8Array.from(atob(data.places), (letter) => letter.charCodeAt(0)).buffer);
  const picture = element("img", { src: data.picture, alt: "The lesion", draggable: false });
  const note = element("p", {}, data.invitation);
  const [left, top, right, bottom] = data.box;
  const [rows, columns] = data.shape;
  picture.onpointermove = ({ offsetX, offsetY }) => {
    const row = Math.floor((rows * (offsetY / picture.height - top)) / (bottom - top));
    const column = Math.floor((columns * (offsetX / picture.width - left)) / (right - left));
    const within = row >= 0 && row < rows && column >= 0 && column < columns;
    note.replaceChildren(...explain(data, within ? places[row * columns + column] : 0));
  };
  rootOf(parentElement, "ma-pixels").replaceChildren(picture, note);
}
