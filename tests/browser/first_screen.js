// What the first screen of a page holds, outside its charts and the sidebar.
() => {
  const main = document.querySelector("[data-testid=stMain]");
  const roots = [main, ...[...main.querySelectorAll("*")].flatMap((node) => node.shadowRoot ?? [])];
  const words = [];
  const lines = new Map();
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let text; (text = walker.nextNode()); ) {
      const parent = text.parentElement;
      if (!parent?.checkVisibility({ visibilityProperty: true })) continue;
      if (parent.closest(".js-plotly-plot, canvas, table, [role=img], [data-testid=stIconMaterial]")) continue;
      const range = document.createRange();
      range.selectNode(text);
      const boxes = [...range.getClientRects()].filter((box) => box.width > 1 && box.top < innerHeight);
      if (!boxes.length) continue;
      words.push(...text.data.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word)));
      const paragraph = parent.closest("p");
      if (paragraph) lines.set(paragraph, Math.round(paragraph.offsetHeight / parseFloat(getComputedStyle(paragraph).lineHeight)));
    }
  }
  const long = [...lines].filter(([paragraph, count]) => count > 2 && !paragraph.querySelector("br")).map(([paragraph]) => paragraph.innerText);
  const cut = [...main.querySelectorAll("p, h1, button, img, .js-plotly-plot")].filter((node) => node.checkVisibility({ visibilityProperty: true }) && node.getBoundingClientRect().right > innerWidth + 1);
  return { words, long, cut: cut.map((node) => node.innerText || node.className) };
};
