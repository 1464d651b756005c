// Buttons that save a chart for a manuscript: dark on white whatever the theme, as SVG or as a PNG of 300 dpi.

const SCREEN_DPI = 96;
const PRINT_DPI = 300;

// Plotly's PNG says nothing of its resolution, so a pHYs chunk is put in after the header.
function withResolution(png) {
  const chunk = new DataView(new ArrayBuffer(21));
  const perMetre = Math.round(PRINT_DPI / 0.0254);
  [9, 0x70485973, perMetre, perMetre].forEach((value, place) => chunk.setUint32(4 * place, value));
  chunk.setUint8(16, 1);
  let crc = ~0;
  for (let place = 4; place < 17; place++) {
    crc ^= chunk.getUint8(place);
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  chunk.setUint32(17, ~crc);
  return [png.subarray(0, 33), chunk, png.subarray(33)];
}

async function saveChart(chart, name, format) {
  const layout = { ...chart.layout, paper_bgcolor: "white", font: { color: "#1d2024", family: "Helvetica, Arial, sans-serif" } };
  const size = { width: chart.clientWidth, height: chart.clientHeight, scale: format === "png" ? PRINT_DPI / SCREEN_DPI : 1 };
  const image = await Plotly.toImage({ data: chart.data, layout }, { format, imageDataOnly: true, ...size });
  const parts = format === "png" ? withResolution(Uint8Array.from(atob(image), (letter) => letter.charCodeAt(0))) : [image];
  const href = URL.createObjectURL(new Blob(parts));
  Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function savingButtons(figure, name) {
  const button = (title, icon, format) => ({ name: title, title, icon, click: (chart) => saveChart(chart, name, format) });
  const png = button("Download as PNG, 300 dpi", Plotly.Icons.camera, "png");
  return figure.layout.scene ? [png] : [button("Download as SVG", Plotly.Icons.disk, "svg"), png];
}
