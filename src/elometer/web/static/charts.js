"use strict";
// The answers' charts. Each takes an element's `data-values` and its width, and gives Observable Plot's options.
const plus = d3.format("+");

const CHARTS = {
  // `stated` has the ratings that the file itself gives, where it does.
  path({ ratings, stated }, width) {
    const points = ratings.map((rating, game) => ({ game, rating, stated: stated[game] ?? NaN, change: game && rating - ratings[game - 1] }));
    const at = { x: "game", y: "rating" };
    const [least, most] = d3.extent([...ratings, ...stated]);
    const room = Math.max(3, (most - least) / 10);
    return {
      height: 250, marginLeft: 44, marginBottom: 36,
      x: { label: "Game", labelArrow: false, tickFormat: "d", ticks: d3.ticks(0, ratings.length - 1, width / 80).filter(Number.isInteger) },
      y: { ...ratingAxis(450), grid: true, domain: [least - room, most + room] },
      marks: [
        Plot.areaY(points, { ...at, y1: ratings[0], y2: "rating", fill: ACCENT, fillOpacity: 0.1 }),
        Plot.ruleY([ratings[0]], { stroke: QUIET, strokeDasharray: "3 3" }),
        Plot.line(points, { x: "game", y: "stated", stroke: WARN, strokeWidth: 1.5 }),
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
      x: { ...ratingAxis(width - marginLeft), grid: true, nice: true },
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
      x: { ...ratingAxis(width), label: "Opponent's rating", labelArrow: false },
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
