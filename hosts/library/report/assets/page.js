"use strict";
// What every page's script shares. Users' text reaches a script only through page.data, and must
// leave it only for a canvas or as textContent.
const page = {
  data: JSON.parse(document.getElementById("page-data").dataset.json),

  make: (tag, properties) => Object.assign(document.createElement(tag), properties),
  add: (parent, tag, properties) => parent.appendChild(page.make(tag, properties)),
  button: (parent, textContent, onclick, properties) =>
    page.add(parent, "button", { type: "button", textContent, onclick, ...properties }),

  // A colour of page.css in the present theme, as #rrggbb: page.colour("ink").
  colour: (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim(),

  // Colour is never the only cue: pair it with a shape or a dash.
  get colours() {
    return ["blue", "orange", "green", "pink", "amber", "sky", "ink", "grey"].map(page.colour);
  },
  shapes: ["circle", "rect", "triangle", "rectRot", "crossRot", "star", "cross"],
  dashes: [[], [7, 4], [2, 3], [9, 3, 2, 3], [4, 4]],

  // The options that tell a chart's index-th line from the others.
  series(index) {
    const pick = (choices) => choices[index % choices.length];
    const colour = pick(page.colours);
    return {
      borderColor: colour,
      backgroundColor: colour,
      pointStyle: pick(page.shapes),
      borderDash: pick(page.dashes),
    };
  },

  // Calls `paint` now, and again when the theme or the width changes, and for paper.
  painters: [],
  paint(paint) {
    page.painters.push(paint);
    paint();
  },

  // Draws the Chart.js configuration that `configure` returns. It is asked again for each theme and
  // width, so it must fetch its colours itself. Its `table: { head, rows }` follows the chart, folded,
  // for those who cannot see it or want the digits.
  charts: 0,
  chart(canvas, configure) {
    page.paint(() => {
      Chart.getChart(canvas)?.destroy();
      const { table, ...configuration } = configure();
      new Chart(canvas, configuration);
      if (!canvas.hasAttribute("aria-details")) page.addFigures(canvas, table);
    });
  },

  addFigures(canvas, { head, rows }) {
    const fold = page.make("details", {
      className: "figures",
      id: `figures-${++page.charts}`,
    });
    const name = canvas.getAttribute("aria-label");
    page.add(fold, "summary", {
      textContent: "Show as a table",
      ariaLabel: `Show as a table: ${name}`,
    });
    const table = page.add(page.add(fold, "div", { className: "scroll" }), "table", {
      ariaLabel: name,
    });
    const top = table.createTHead().insertRow();
    for (const textContent of head) page.add(top, "th", { scope: "col", textContent });
    const body = table.createTBody();
    for (const [first, ...rest] of rows) {
      const row = body.insertRow();
      page.add(row, "th", { scope: "row", textContent: first });
      for (const textContent of rest) page.add(row, "td", { textContent });
    }
    page.offerCsv(table, name, [head, ...rows]);
    canvas.setAttribute("aria-details", fold.id);
    canvas.parentElement.after(fold);
  },

  saveCsv(name, lines) {
    const texts = lines.map((cells) => `${cells}\n`);
    const href = URL.createObjectURL(new Blob(texts, { type: "text/csv" }));
    page.make("a", { href, download: `${name}.csv` }).click();
  },

  // Puts a button below the table. A text that a spreadsheet would run gets an apostrophe.
  offerCsv(table, name, lines) {
    const cell = (value) => {
      const text = /^\s*([=@]|[+-](?![\d .,%-]*$))/.test(value) ? `'${value}` : String(value);
      return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    };
    const row = (cells) => cells.map(cell);
    page.button(table.parentElement, "Save as CSV", () => page.saveCsv(name, lines.map(row)), {
      className: "csv",
      ariaLabel: `Save as CSV: ${name}`,
    });
  },

  // In the charts' font.
  widthOf(text) {
    const pen = (page.pen ??= document.createElement("canvas").getContext("2d"));
    pen.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
    return pen.measureText(text).width;
  },

  // `text` as lines of at most `width` pixels. Nothing is left out: a word that is too long breaks
  // after its punctuation, or else between any two letters.
  wrap(text, width) {
    const fits = (part) => page.widthOf(part.trimEnd()) <= width;
    const letters = (part) =>
      Intl.Segmenter ? Array.from(new Intl.Segmenter().segment(part), (s) => s.segment) : [...part];
    const pieces = (text.match(/\S+\s*/g) ?? [])
      .flatMap((word) => (fits(word) ? word : word.match(/[^_./=-]*[_./=-]+\s*|[^_./=-]+/g)))
      .flatMap((part) => (fits(part) ? part : letters(part)));
    const lines = [""];
    for (const piece of pieces) {
      if (lines.at(-1) === "" || fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
    return lines.map((line) => line.trimEnd());
  },

  // A y axis with a row for each label, which is a text or a list of them. A point names its row as
  // y: String(index). Labels wrap within `share` of the width, and the canvas's frame is made as
  // high as the rows then need, plus `margin` pixels for the other axis.
  rowAxis(canvas, labels, { share = 0.4, margin = 58, padding = 9 } = {}) {
    const frame = canvas.parentElement;
    const words = labels.flat().flatMap((part) => part.match(/\p{L}+\S?/gu) ?? []);
    const longest = Math.min(Math.max(...words.map(page.widthOf)), 0.45 * frame.clientWidth);
    const width = Math.max(60, longest, share * frame.clientWidth);
    const lines = labels.map((label) => [label].flat().flatMap((part) => page.wrap(part, width)));
    const tallest = Math.max(1, ...lines.map(({ length }) => length));
    frame.style.height = `${margin + labels.length * (15 * tallest + padding)}px`;
    return {
      type: "category",
      labels: labels.map((_, index) => String(index)),
      offset: true,
      grid: { display: false },
      ticks: { callback: (index) => lines[index], autoSkip: false, color: page.colour("ink") },
    };
  },

  // A legend that wraps, and that several charts can share. Entries are [name, index of its series].
  legend(parent, entries) {
    const list = page.add(parent, "ul", { className: "legend" });
    for (const [name, index] of entries) {
      const item = page.add(list, "li");
      const pen = page
        .add(item, "canvas", { width: 108, height: 42, ariaHidden: "true" })
        .getContext("2d");
      page.add(item, "bdi", { textContent: name });
      pen.scale(3, 3);
      page.paint(() => {
        const { borderColor, borderDash, pointStyle } = page.series(index);
        pen.clearRect(0, 0, 36, 14);
        Object.assign(pen, { strokeStyle: borderColor, fillStyle: borderColor, lineWidth: 1.5 });
        pen.setLineDash(borderDash);
        pen.stroke(new Path2D("M0 7H36"));
        pen.setLineDash([]);
        Chart.helpers.drawPoint(pen, { pointStyle, radius: 4, borderWidth: 1 }, 18, 7);
      });
    }
  },

  // Tightens each table in `within` that is wider than its place, and stacks it if that is not
  // enough. Call it after adding a table.
  fitTables(within = document) {
    const tables = [...within.querySelectorAll(".scroll > table")];
    const isWide = (table) => table.offsetWidth > table.parentElement.clientWidth + 1;
    // In passes, so that the page is not laid out again for each table.
    for (const table of tables) table.classList.remove("tight", "stacked");
    for (const table of tables.filter(isWide)) table.classList.add("tight");
    for (const table of tables.filter(isWide)) {
      const names = Array.from(table.tHead?.rows[0].cells ?? [], (cell) => cell.textContent);
      for (const cell of table.querySelectorAll("td"))
        cell.dataset.column = names[cell.cellIndex] ?? "";
      table.classList.replace("tight", "stacked");
    }
  },
};

{
  // Draws a bar through each point that has `low` and `high`, along the chart's value axis.
  Chart.register({
    id: "whiskers",
    afterDatasetDraw(chart, { index, meta }) {
      const { ctx, data, options, scales } = chart;
      const dataset = data.datasets[index];
      const isFlat = options.indexAxis === "y";
      const scale = isFlat ? scales.x : scales.y;
      ctx.save();
      ctx.strokeStyle = dataset.whiskerColor ?? dataset.borderColor;
      ctx.lineWidth = 1.5;
      ctx.beginPath();
      dataset.data.forEach((point, i) => {
        if (point?.low == null || point?.high == null) return;
        const across = isFlat ? meta.data[i].y : meta.data[i].x;
        const at = (value, shift) => {
          const along = scale.getPixelForValue(Math.min(Math.max(value, scale.min), scale.max));
          return isFlat ? [along, across + shift] : [across + shift, along];
        };
        const line = (from, to) => {
          ctx.moveTo(...from);
          ctx.lineTo(...to);
        };
        line(at(point.low, 0), at(point.high, 0));
        for (const end of [point.low, point.high]) line(at(end, -4), at(end, 4));
      });
      ctx.stroke();
      ctx.restore();
    },
  });

  Chart.defaults.animation = false;
  Chart.defaults.maintainAspectRatio = false;
  Chart.defaults.devicePixelRatio = Math.max(2, devicePixelRatio); // sharp on paper too
  Chart.defaults.locale = "en-US";
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(Chart.defaults.plugins.legend, { display: false, position: "bottom" });
  Chart.defaults.plugins.tooltip.displayColors = false;
  page.paint(() => {
    Chart.defaults.color = page.colour("soft");
    Chart.defaults.borderColor = page.colour("rule");
  });

  const look = () => `${page.colour("paper")} ${document.querySelector("main").clientWidth}`;
  let painted = look();
  const repaint = () => {
    // A phone reports a resize whenever its address bar slides away.
    if (painted === look()) return;
    painted = look();
    for (const paint of page.painters) paint();
    page.fitTables();
  };
  // Paper cannot be unfolded. A chart's own table stays closed, as it only repeats the chart.
  let opened = [];
  const onPaper = (is) => () => {
    document.documentElement.classList.toggle("on-paper", is);
    if (is) opened.push(...document.querySelectorAll("details:not([open], .figures)"));
    for (const fold of opened) fold.open = is;
    // The browser's own event would come after the printing.
    for (const fold of opened) fold.dispatchEvent(new Event("toggle"));
    if (!is) opened = [];
    repaint();
  };
  let pending;
  addEventListener("resize", () => {
    clearTimeout(pending);
    pending = setTimeout(repaint, 100);
  });
  addEventListener("beforeprint", onPaper(true));
  addEventListener("afterprint", onPaper(false));
  for (const query of ["print", "(prefers-color-scheme: dark)"]) {
    matchMedia(query).addEventListener("change", repaint);
  }
  for (const table of document.querySelectorAll("table[data-saved]")) {
    const { name, lines } = page.data.tables[table.dataset.saved];
    page.offerCsv(table, name, lines);
  }
  addEventListener("DOMContentLoaded", () => page.fitTables());
  document.addEventListener("toggle", ({ target }) => page.fitTables(target), true);
}
