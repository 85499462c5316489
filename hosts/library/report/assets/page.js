"use strict";
// What every page's script shares. Users' text reaches a script only through page.data, and must
// leave it only for a canvas or as textContent.
const page = {
  data: JSON.parse(document.getElementById("page-data").textContent),

  // The palette of Okabe and Ito. Colour is never the only cue: pair it with a shape or a dash.
  colours: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1b2430", "#8a94a0"],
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

  // A Chart.js plugin. It draws a bar through each point that has `low` and `high`, along the
  // chart's value axis.
  whiskers: {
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
  },
};

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.devicePixelRatio = Math.max(2, devicePixelRatio); // sharp on paper too
Chart.defaults.locale = "en-US";
Chart.defaults.color = "#556070";
Chart.defaults.borderColor = "#e8ecf0";
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.position = "bottom";

// Chart.js does not notice that paper has another width than the window.
matchMedia("print").addEventListener("change", () => {
  for (const chart of Object.values(Chart.instances)) chart.resize();
});
