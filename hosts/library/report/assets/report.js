// The charts of report.html. Each is drawn if the page has a canvas for it.
const percent = (share) => `${Number((100 * share).toPrecision(3))}%`;
const between = (ends) => ends.map(percent).join(" to ");
const shade = () => `${page.colour("blue")}26`;

function draw(name, configure) {
  const canvas = document.getElementById(`${name}-chart`);
  if (canvas) page.chart(canvas, () => configure(canvas));
}

function shareAxis(title, limits = {}) {
  return {
    type: "linear",
    min: 0,
    ...limits,
    title: { display: true, text: title },
    ticks: { callback: percent, maxTicksLimit: 7, maxRotation: 0 },
  };
}

function tooltip(title, label) {
  const of = (describe) => (items) => describe([items].flat()[0].dataIndex);
  return { callbacks: { title: of(title), label: of(label) } };
}

// Behind the data: a band, if there is one, and a dashed line.
function backdrop(line, band) {
  return {
    id: "backdrop",
    beforeDatasetsDraw({ ctx, chartArea: { top, bottom }, scales: { x } }) {
      ctx.save();
      if (band) {
        const [left, right] = band.map((end) => x.getPixelForValue(end));
        ctx.fillStyle = shade();
        ctx.fillRect(left, top, right - left, bottom - top);
      }
      ctx.strokeStyle = line > 0 ? page.colour("orange") : "transparent";
      ctx.lineWidth = 1.5;
      ctx.setLineDash([5, 4]);
      ctx.stroke(new Path2D(`M${x.getPixelForValue(line)} ${top}V${bottom}`));
      ctx.restore();
    },
  };
}

// Rows of { label, value, interval }.
function intervalChart(canvas, rows, [name, title], line, band) {
  const data = rows.map(({ value, interval }, index) => ({
    x: value,
    y: String(index),
    low: interval?.[0],
    high: interval?.[1],
  }));
  const top = Math.max(line, ...data.map(({ x, high }) => high ?? x));
  const labels = rows.map(({ label }) => label);
  const hasIntervals = rows.some(({ interval }) => interval);
  const describe = (index) => {
    const { value, interval } = rows[index];
    return percent(value) + (interval ? ` (${between(interval)})` : "");
  };
  return {
    type: "line",
    data: { datasets: [{ data, ...page.series(0), showLine: false, pointRadius: 5, clip: false }] },
    options: {
      indexAxis: "y",
      scales: {
        x: shareAxis(title, top > 0.8 ? { max: 1 } : { suggestedMax: 1.03 * top }),
        y: page.rowAxis(canvas, labels, { padding: 20 }),
      },
      plugins: { tooltip: tooltip((i) => labels[i], describe) },
    },
    plugins: [backdrop(line, band)],
    table: {
      head: [name, title, ...(hasIntervals ? ["Interval"] : [])],
      rows: rows.map(({ label, value, interval }) => [
        label,
        percent(value),
        ...(hasIntervals ? [between(interval ?? [])] : []),
      ]),
    },
  };
}

function effectChart(canvas, effects, colour) {
  const labels = effects.map(({ column, from, to }) => [column, `${from} → ${to}`]);
  const points = (effect) => Number((100 * effect).toPrecision(3));
  const x = shareAxis("Percentage points");
  x.ticks.callback = points;
  return {
    type: "bar",
    data: {
      datasets: [
        {
          data: effects.map(({ effect }, index) => ({ x: effect, y: String(index) })),
          backgroundColor: page.colour(colour),
          maxBarThickness: 18,
        },
      ],
    },
    options: {
      indexAxis: "y",
      scales: { x, y: page.rowAxis(canvas, labels, { share: 0.45 }) },
      plugins: {
        tooltip: tooltip(
          (i) => labels[i],
          (i) => `+${points(effects[i].effect)} points`,
        ),
      },
    },
    table: {
      head: ["Column", x.title.text],
      rows: effects.map(({ effect }, i) => [labels[i].join(": "), points(effect)]),
    },
  };
}

page.data.groups.forEach(({ column, rows, overall }, number) =>
  draw(`groups-${number}`, (canvas) =>
    intervalChart(canvas, rows, [column, canvas.dataset.axis], overall),
  ),
);

draw("yield", () => {
  const points = page.data.yield;
  const curve = (label, key, index) => ({
    label,
    data: points.map((point) => ({ x: point.rows, y: point[key] })),
    ...page.series(index),
    borderWidth: 2,
    pointRadius: 0,
  });
  const axis = (text) => ({ type: "linear", min: 0, title: { display: true, text } });
  const names = ["From the top: low end", "From the top: high end", "At random"];
  const band = { fill: "-1", backgroundColor: shade() };
  const whole = (count) => Math.round(count).toLocaleString("en-US");
  return {
    type: "line",
    data: {
      datasets: [
        curve(names[0], "low", 0),
        { ...curve(names[1], "high", 0), ...band },
        curve(names[2], "random", 1),
      ],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { ...axis("Rows checked"), max: points.at(-1).rows },
        y: axis("Cases expected"),
      },
      plugins: {
        legend: { display: true, labels: { boxHeight: 0 } },
        tooltip: {
          displayColors: true,
          callbacks: { label: ({ dataset, parsed }) => `${dataset.label}: ${whole(parsed.y)}` },
        },
      },
    },
    table: {
      head: ["Rows checked", ...names],
      rows: points
        .slice(1)
        .map(({ rows, low, high, random }) => [rows, low, high, random].map(whole)),
    },
  };
});

draw("prevalence", (canvas) => {
  const { rows, least, range } = page.data.prevalence;
  return intervalChart(canvas, rows, ["Assumption", "Prevalence"], least, range);
});

draw("class", (canvas) => effectChart(canvas, page.data.class, "blue"));
draw("propensity", (canvas) => effectChart(canvas, page.data.propensity, "orange"));

draw("calibration", () => {
  const data = page.data.calibration;
  const top = Math.max(...data.flatMap(({ x, high }) => [x, high]));
  const head = ["Predicted chance of a label", "Share labeled", "Interval"];
  const diagonal = [0, top].map((x) => ({ x, y: x }));
  const describe = (i) => `predicted ${percent(data[i].x)}, labeled ${percent(data[i].y)}`;
  return {
    type: "scatter",
    data: {
      datasets: [
        { data, ...page.series(0), pointRadius: 4, clip: false },
        { data: diagonal, ...page.series(1), showLine: true, borderWidth: 1.5, pointRadius: 0 },
      ],
    },
    options: {
      scales: { x: shareAxis(head[0]), y: shareAxis(head[1]) },
      plugins: {
        tooltip: { ...tooltip(() => "", describe), filter: (item) => item.datasetIndex === 0 },
      },
    },
    table: {
      head,
      rows: data.map(({ x, y, low, high }) => [percent(x), percent(y), between([low, high])]),
    },
  };
});

draw("scores", ({ dataset }) => {
  const steps = (label, shares, style) => ({
    label,
    data: [...shares, shares.at(-1)].map((y, bin) => ({ x: bin / shares.length, y })),
    stepped: "before",
    borderWidth: 2,
    pointRadius: 0,
    ...style,
  });
  const filled = { ...page.series(0), fill: true, backgroundColor: shade() };
  const outlined = { ...page.series(1), backgroundColor: "transparent" };
  return {
    type: "line",
    data: {
      datasets: [
        steps("Labeled", page.data.labeled_scores, outlined),
        steps("Unlabeled", page.data.unlabeled_scores, filled),
      ],
    },
    options: {
      scales: { x: shareAxis(dataset.axis, { max: 1 }), y: shareAxis("Share of rows") },
      plugins: { legend: { display: true }, tooltip: { enabled: false } },
    },
    table: {
      head: [dataset.axis, "Labeled", "Unlabeled"],
      rows: page.data.labeled_scores.map((share, bin, { length }) => [
        between([bin / length, (bin + 1) / length]),
        percent(share),
        percent(page.data.unlabeled_scores[bin]),
      ]),
    },
  };
});
