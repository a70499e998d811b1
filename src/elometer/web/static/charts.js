"use strict";
// The answers' charts. Each takes an element's `data-values` and its width, and gives Observable Plot's options.
const [ACCENT, GOOD, WARN, BAD, QUIET] = ["accent", "good", "warn", "bad", "quiet"].map((name) => `var(--${name})`);
const ratingAxis = (width) => ({ label: null, tickFormat: "d", ticks: Math.floor(width / 90), nice: true });
const plus = d3.format("+");

const CHARTS = {
  // The range, under a dot for each game's own estimate. Many games are sampled evenly.
  estimate({ rating, low, high, games }, width) {
    const sorted = d3.sort(games);
    const count = Math.min(sorted.length, 300);
    const dots = d3.range(count).map((i) => sorted[Math.floor(((i + 0.5) * sorted.length) / count)]);
    const [least, most] = d3.extent([low - 150, high + 150, ...dots]);
    const step = (most - least) / (width / 11);
    const piles = d3.rollups(dots, (own) => own.length, (own) => Math.round(own / step) * step);
    const stack = piles.flatMap(([x, height]) => d3.range(height).map((y) => [x, y + 0.7]));
    const top = Math.max(5, d3.max(piles, (pile) => pile[1]) + 0.7);
    return {
      height: 120, marginTop: 20, marginBottom: 24, marginLeft: 16, marginRight: 16,
      x: { ...ratingAxis(width), domain: [least, most] },
      y: { axis: null, domain: [0, top] },
      marks: [
        Plot.rect([0], { x1: low, x2: high, y1: 0, y2: top, fill: ACCENT, fillOpacity: 0.14 }),
        Plot.dot(stack, { r: Math.max(1.5, Math.min(4.5, 40 / top)), fill: QUIET }),
        Plot.ruleX([rating], { stroke: ACCENT, strokeWidth: 3 }),
        Plot.text([rating], { x: rating, frameAnchor: "top", dy: -16, text: String, fill: ACCENT, fontWeight: 600 }),
        Plot.ruleY([0], { stroke: QUIET }),
      ],
    };
  },

  path(ratings, width) {
    const points = ratings.map((rating, game) => ({ game, rating, change: game && rating - ratings[game - 1] }));
    const at = { x: "game", y: "rating" };
    const [least, most] = d3.extent(ratings);
    const room = Math.max(3, (most - least) / 10);
    return {
      height: 250, marginLeft: 44, marginBottom: 36,
      x: { label: "Game", labelArrow: false, tickFormat: "d", ticks: d3.ticks(0, ratings.length - 1, width / 80).filter(Number.isInteger) },
      y: { ...ratingAxis(450), grid: true, domain: [least - room, most + room], nice: false },
      marks: [
        Plot.areaY(points, { ...at, y1: ratings[0], y2: "rating", fill: ACCENT, fillOpacity: 0.1 }),
        Plot.ruleY([ratings[0]], { stroke: QUIET, strokeDasharray: "3 3" }),
        Plot.line(points, { ...at, stroke: ACCENT, strokeWidth: 2 }),
        points.length <= 60 && Plot.dot(points, { ...at, r: 4, fill: ({ change }) => (change > 0 ? GOOD : change < 0 ? BAD : QUIET) }) || null,
        Plot.tip(points, Plot.pointerX({ ...at, title: ({ game, rating }) => `${game ? `Game ${game}` : "Start"}: ${rating.toFixed(1)}` })),
      ],
    };
  },

  outlooks({ events, rating, target }, width) {
    const colours = [ACCENT, WARN, GOOD, BAD];
    const rows = events.flatMap(({ name, outlooks }, number) =>
      outlooks.map(({ form, rating }) => ({ ...rating, colour: colours[number % colours.length], name, form })),
    );
    const y = (_, index) => index;
    const lines = [["now", rating], ["target", target]].filter(([, value]) => value);
    const marginLeft = Math.min(200, width * 0.42);
    const joint = width > 450 ? ", form " : " ";
    const shortName = (name, most = Math.floor((marginLeft - 44) / 7) - joint.length) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);
    return {
      height: 56 + 32 * rows.length, marginLeft, marginTop: 24,
      x: { ...ratingAxis(width - marginLeft), grid: true },
      y: { type: "point", label: null, tickSize: 0, tickFormat: (index) => `${shortName(rows[index].name)}${joint}${plus(rows[index].form)}` },
      marks: [
        Plot.ruleX(lines, { x: (line) => line[1], stroke: QUIET, strokeDasharray: "3 3" }),
        Plot.text(lines, { x: (line) => line[1], text: (line) => line[0], frameAnchor: "top", dy: -16, fill: QUIET }),
        Plot.ruleY(rows, { y, x1: "low", x2: "high", stroke: "colour", strokeWidth: 10, strokeOpacity: 0.35, strokeLinecap: "round" }),
        Plot.dot(rows, { y, x: "likely", r: 6, fill: "colour" }),
      ],
    };
  },

  goal(steps) {
    const at = { x: "games", y: ({ score, games }) => (score === null ? NaN : score / games) };
    return {
      height: 220, marginLeft: 48, marginBottom: 36,
      x: { label: "Games", labelArrow: false },
      y: { label: null, tickFormat: ".0%", ticks: 5, grid: true, nice: true },
      marks: [Plot.line(steps, { ...at, stroke: ACCENT, strokeWidth: 2 }), Plot.dot(steps, { ...at, r: 4, fill: ACCENT })],
    };
  },

  stakes(stakes, width) {
    const lines = Object.entries({ win: GOOD, draw: QUIET, loss: BAD }).flatMap(([y, colour]) => [
      Plot.line(stakes, { x: "opponent", y, stroke: colour, strokeWidth: 2 }),
      Plot.text(stakes.slice(-1), { x: "opponent", y, text: () => y, fill: colour, textAnchor: "start", dx: 6 }),
    ]);
    return {
      height: 240, marginRight: 44, marginBottom: 36,
      x: { ...ratingAxis(width), nice: false, label: "Opponent's rating", labelArrow: false },
      y: { label: null, tickFormat: (value) => (value ? plus(value) : "0"), ticks: 5, grid: true, nice: true },
      marks: [Plot.ruleY([0], { stroke: QUIET, strokeOpacity: 0.5 }), ...lines],
    };
  },
};

function drawCharts(within) {
  for (const element of within.querySelectorAll("[data-chart]")) {
    const values = JSON.parse(element.dataset.values);
    chart(element, (width) => CHARTS[element.dataset.chart](values, width));
  }
}
