// The figures of results.html. Each has a panel for every data set.

// A method looks the same in every figure.
const styleOf = (method) => page.series(page.data.methods.indexOf(method));

const spread = ({ mean, error }) => (error === null ? {} : { low: mean - error, high: mean + error });

// An axis that leaves room for the whiskers.
function reach(points) {
  const known = points.filter(({ mean }) => mean !== null);
  return {
    suggestedMin: Math.max(0, Math.min(...known.map(({ mean, error }) => mean - error))),
    suggestedMax: Math.max(...known.map(({ mean, error }) => mean + error)),
  };
}

function bars(figure, panel) {
  const points = panel.series.map(([point]) => point);
  return {
    type: "bar",
    data: {
      labels: figure.methods,
      datasets: [{
        data: points.map((point, k) => ({ x: point.mean, y: figure.methods[k], ...spread(point) })),
        backgroundColor: figure.methods.map((method) => `${styleOf(method).backgroundColor}b0`),
        whiskerColor: "#1b2430",
      }],
    },
    options: {
      indexAxis: "y",
      scales: {
        x: { ...reach(figure.panels.flatMap(({ series }) => series.flat())), min: 0 },
        y: { grid: { display: false }, ticks: { autoSkip: false } },
      },
      plugins: { legend: { display: false } },
    },
  };
}

function curves(figure, panel) {
  const datasets = panel.series.map((points, k) => ({
    label: figure.methods[k],
    data: points.map((point) => ({ x: point.at, y: point.mean, ...spread(point) })),
    borderWidth: 1.5,
    ...styleOf(figure.methods[k]),
  }));
  return {
    type: "line",
    data: { datasets },
    options: {
      scales: {
        x: { type: "linear", title: { display: true, text: figure.axis, padding: 0 } },
        y: reach(panel.series.flat()),
      },
      plugins: { legend: { labels: { usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 7 } } },
    },
  };
}

function draw(element) {
  const figure = page.data.figures[element.dataset.figure];
  const isCurve = figure.axis !== null;
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const panels = add(element, "div", { className: "panels" });
  panels.style.setProperty("--bars", figure.methods.length);
  const caption = `${figure.metric} ${isCurve ? `against ${figure.axis}` : "by method"}`;
  const canvases = figure.panels.map((panel) => {
    const frame = add(panels, "div", { className: isCurve ? "chart curves" : "chart" });
    return add(frame, "canvas", { role: "img", ariaLabel: `${caption}, on ${panel.data}` });
  });
  figure.panels.forEach((panel, k) => {
    const chart = (isCurve ? curves : bars)(figure, panel);
    chart.options.plugins.title = { display: true, text: panel.data, padding: 4 };
    new Chart(canvases[k], { ...chart, plugins: [page.whiskers] });
  });
  add(element, "figcaption", { textContent: `${caption}. Whiskers reach one standard error.` });
}

// A large experiment has hundreds of panels, so each figure waits until it is unfolded.
for (const element of document.querySelectorAll("figure[data-figure]")) {
  const fold = element.closest("details");
  const drawOnce = () => fold.open && !element.firstChild && draw(element);
  fold.addEventListener("toggle", drawOnce);
  drawOnce();
}
