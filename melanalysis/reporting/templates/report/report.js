for (const chart of document.querySelectorAll(".chart")) {
  const figure = JSON.parse(chart.firstChild.textContent);
  const name = chart.previousSibling.textContent.split(".")[0];
  const drawn = Plotly.newPlot(chart, figure.data, figure.layout, { displaylogo: false, modeBarButtons: [savingButtons(figure, name)] });
  // Browsers print a 3D canvas blank, so a picture of it stands in on paper.
  if (figure.layout.scene) {
    drawn.then(() => Plotly.toImage(chart, { scale: 2 })).then((src) => {
      chart.classList.add("on-screen");
      chart.after(Object.assign(document.createElement("img"), { src, className: "chart on-paper", alt: chart.getAttribute("aria-label") }));
    });
  }
}
