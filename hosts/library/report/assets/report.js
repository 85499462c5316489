// The charts of report.html. Each is drawn if the page has a canvas for it.
const [blue, orange] = page.colours;
const ink = "#1b2430";
const percent = (share) => `${Number((100 * share).toPrecision(3))}%`;

function draw(name, configure) {
  const canvas = document.getElementById(`${name}-chart`);
  if (canvas) new Chart(canvas, configure());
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

// One row for each label, which is a list of lines. Long lines are cut to leave room for the data.
function rowAxis(labels) {
  function callback(index) {
    const room = Math.floor(this.chart.width / 19);
    return labels[index].map((line) => (line.length > room ? `${line.slice(0, room - 1)}…` : line));
  }
  return {
    type: "category",
    labels: labels.map((_, index) => String(index)),
    offset: true,
    grid: { display: false },
    ticks: { callback, autoSkip: false, color: ink },
  };
}

function tooltip(title, label) {
  const of = (describe) => (items) => describe([items].flat()[0].dataIndex);
  return { displayColors: false, callbacks: { title: of(title), label: of(label) } };
}

// Behind the data: a band, if there is one, and a dashed line.
function backdrop(line, band) {
  return {
    id: "backdrop",
    beforeDatasetsDraw({ ctx, chartArea: { top, bottom }, scales: { x } }) {
      ctx.save();
      if (band) {
        const [left, right] = band.map((end) => x.getPixelForValue(end));
        ctx.fillStyle = `${blue}1a`;
        ctx.fillRect(left, top, right - left, bottom - top);
      }
      ctx.strokeStyle = orange;
      ctx.lineWidth = 1.5;
      ctx.setLineDash([5, 4]);
      ctx.beginPath();
      ctx.moveTo(x.getPixelForValue(line), top);
      ctx.lineTo(x.getPixelForValue(line), bottom);
      ctx.stroke();
      ctx.restore();
    },
  };
}

// Rows of { label, value, interval }.
function intervalChart(rows, title, line, band) {
  const data = rows.map(({ value, interval }, index) => ({
    x: value,
    y: String(index),
    low: interval?.[0],
    high: interval?.[1],
  }));
  const top = Math.max(line, ...data.map(({ x, high }) => high ?? x));
  const describe = (index) => {
    const { value, interval } = rows[index];
    return percent(value) + (interval ? ` (${interval.map(percent).join(" to ")})` : "");
  };
  return {
    type: "line",
    data: { datasets: [{ data, ...page.series(0), showLine: false, pointRadius: 5, clip: false }] },
    options: {
      indexAxis: "y",
      scales: {
        x: shareAxis(title, top > 0.8 ? { max: 1 } : { suggestedMax: 1.03 * top }),
        y: rowAxis(rows.map((row) => row.label)),
      },
      plugins: { legend: { display: false }, tooltip: tooltip((i) => rows[i].label, describe) },
    },
    plugins: [backdrop(line, band), page.whiskers],
  };
}

function effectChart(effects, colour) {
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
          backgroundColor: colour,
          maxBarThickness: 18,
        },
      ],
    },
    options: {
      indexAxis: "y",
      scales: { x, y: rowAxis(labels) },
      plugins: {
        legend: { display: false },
        tooltip: tooltip((i) => labels[i], (i) => `+${points(effects[i].effect)} points`),
      },
    },
  };
}

draw("prevalence", () => {
  const { assumptions, range } = page.data.prevalence;
  const rows = assumptions.map(({ name, estimate, interval }) => ({
    label: name.split(/ (?=\S+$)/),
    value: estimate,
    interval,
  }));
  return intervalChart(rows, "Share of rows that are positive", page.data.labeled_share, range);
});

draw("groups", () => {
  const rows = page.data.groups.map(({ column, group, propensity, interval }) => ({
    label: [column, group],
    value: propensity,
    interval,
  }));
  return intervalChart(rows, "Propensity", page.data.label_frequency);
});

draw("class", () => effectChart(page.data.class, blue));
draw("propensity", () => effectChart(page.data.propensity, orange));

draw("calibration", () => {
  const data = page.data.calibration;
  const top = Math.max(...data.flatMap(({ x, high }) => [x, high]));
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
      scales: { x: shareAxis("Predicted chance of a label"), y: shareAxis("Share labeled") },
      plugins: {
        legend: { display: false },
        tooltip: { ...tooltip(() => "", describe), filter: (item) => item.datasetIndex === 0 },
      },
    },
    plugins: [page.whiskers],
  };
});

draw("scores", () => {
  const steps = (label, shares, style) => ({
    label,
    data: [...shares, shares.at(-1)].map((y, bin) => ({ x: bin / shares.length, y })),
    stepped: "before",
    borderWidth: 2,
    pointRadius: 0,
    ...style,
  });
  const filled = { ...page.series(0), fill: true, backgroundColor: `${blue}26` };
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
      scales: { x: shareAxis("Chance of being positive", { max: 1 }), y: shareAxis("Share of rows") },
      plugins: { tooltip: { enabled: false } },
    },
  };
});
