"use strict";
// The report's charts. Each takes its element and the figures that it shows.
const resultColour = (game) => (game.score === 1 ? GOOD : game.score === 0 ? BAD : QUIET);

function levelsChart(element, { rating, low, high }, levels) {
  chart(element, (width) => {
    const reach = Math.max(width < 500 ? 380 : 700, 1.15 * Math.max(rating - low, high - rating));
    const left = Math.max(levels[0].from, rating - reach), right = Math.min(levels.at(-1).to, left + 2 * reach);
    const bands = levels
      .map((level, rank) => ({ ...level, rank, from: Math.max(left, level.from), to: Math.min(right, level.to) }))
      .filter((level) => level.to > level.from);
    const named = bands.filter((level) => ((level.to - level.from) / (right - left)) * width > 6.6 * level.name.length);
    return {
      height: 104, marginTop: 4, marginLeft: 16, marginRight: 16, marginBottom: 24,
      x: { ...ratingAxis(width), domain: [left, right], ticks: bands.slice(1).map((level) => level.from) },
      y: { axis: null, domain: [0, 3] },
      marks: [
        Plot.rect(bands, { x1: "from", x2: "to", y1: 0, y2: 1.2, fill: ACCENT, fillOpacity: (d) => 0.08 + 0.07 * d.rank, inset: 1, r: 3 }),
        Plot.text(named, { x: (d) => (d.from + d.to) / 2, y: 0.6, text: "name" }),
        Plot.ruleY([1.85], { x1: low, x2: high, stroke: ACCENT, strokeWidth: 10, strokeOpacity: 0.35, strokeLinecap: "round" }),
        Plot.ruleX([rating], { y1: 1.2, y2: 1.85, stroke: ACCENT, strokeWidth: 2 }),
        Plot.dot([rating], { x: rating, y: 1.85, r: 9, fill: ACCENT, stroke: "var(--card)", strokeWidth: 2 }),
        Plot.text([low, high], { x: (d) => d, y: 2.55, text: String, fill: QUIET }),
      ],
      opacity: { type: "identity" },
    };
  });
}

// Each period stands at its middle, and the last, which is the strength now, at its end.
function periodsChart(element, periods) {
  const points = periods.map((period, at) => {
    const [from, to] = [period.from, period.to].map(Date.parse), isNow = at === periods.length - 1;
    return { ...period, isNow, day: new Date(isNow ? to : (from + to) / 2) };
  });
  const at = { x: "day", y: "rating" }, curve = "monotone-x";
  const title = (d) => `${d.from} to ${d.to}, ${plural(d.games, "game")}\n${d.rating} (${d.low} to ${d.high})`;
  chart(element, (width) => ({
    height: 170, marginTop: 18, marginLeft: 42, marginRight: 24, marginBottom: 24,
    x: { type: "utc", label: null, ticks: Math.max(2, Math.floor(width / 130)), tickFormat: (day) => d3.utcFormat(day.getUTCDate() > 1 ? "%-d %b" : "%b %Y")(day), inset: 14 },
    y: { ...ratingAxis(300), grid: true, nice: true },
    marks: [
      Plot.areaY(points, { x: "day", y1: "low", y2: "high", curve, fill: ACCENT, fillOpacity: 0.13 }),
      Plot.line(points, { ...at, curve, stroke: ACCENT, strokeWidth: 2.5 }),
      Plot.dot(points, { ...at, r: 4.5, fill: ACCENT, stroke: "var(--card)", strokeWidth: 2 }),
      Plot.text([points[0], points.at(-1)], { ...at, text: (d) => (d.isNow ? "now" : String(d.rating)), dy: -13, fill: ACCENT, fontWeight: 600 }),
      Plot.tip(points, Plot.pointerX({ ...at, title })),
    ],
  }));
}

function pathChart(element, path, games) {
  const points = path.map(([number, rating, performance], at) => ({ at: at + 1, rating, performance, game: games[number - 1] }));
  const tickAt = (at) => points[at - 1]?.game.date ?? at;
  const title = (d) => `Game ${d.at}${d.game.date ? `, ${d.game.date}` : ""}\nRating ${d.rating}${d.performance ? `\nPerformance ${d.performance}` : ""}`;
  chart(element, (width) => {
    const steps = Math.max(1, Math.min(points.length - 1, Math.floor(width / 140)));
    return {
      height: 260, marginLeft: 42, marginRight: 40,
      x: { label: null, ticks: d3.range(steps + 1).map((i) => 1 + Math.round((i * (points.length - 1)) / steps)), tickFormat: tickAt },
      y: { ...ratingAxis(400), grid: true, nice: true },
      marks: [
        Plot.line(points.filter((d) => d.performance), { x: "at", y: "performance", stroke: WARN, strokeWidth: 1.2, strokeOpacity: 0.8 }),
        Plot.line(points, { x: "at", y: "rating", stroke: ACCENT, strokeWidth: 2.2, marker: points.length < 45 ? "dot" : undefined }),
        Plot.tip(points, Plot.pointerX({ x: "at", y: "rating", title })),
      ],
    };
  });
}

function clusterChart(element, estimate, games, open) {
  const judged = games.filter((game) => game.alone);
  const [least, most] = d3.extent([estimate.low, estimate.high, ...judged.map((game) => game.alone)]);
  // Games pile up at the floor of a scale, and a pile of dots would leave the chart.
  const few = judged.length <= 150 && d3.max(d3.rollup(judged, (pile) => pile.length, (game) => game.alone).values()) <= 12;
  const title = (game) => `${game.alone} against ${game.opponent}, ${game.outcome}`;
  chart(element, (width) => ({
    height: 240, marginTop: 22, marginLeft: few ? 20 : 42,
    x: { ...ratingAxis(width), domain: [least - 60, most + 60] },
    y: few ? undefined : { label: "Games", labelArrow: false, grid: true },
    color: { type: "identity" },
    marks: [
      Plot.rectX([estimate], { x1: "low", x2: "high", fill: ACCENT, fillOpacity: 0.13 }),
      few
        ? Plot.dot(judged, Plot.dodgeY("bottom", { x: "alone", fill: resultColour, title, r: Math.min(9, Math.sqrt((width * 4.5) / judged.length)) }))
        : Plot.rectY(judged, Plot.binX({ y: "count" }, { x: "alone", interval: most - least > 900 ? 50 : 20, fill: resultColour, order: [BAD, QUIET, GOOD] })),
      Plot.ruleX([estimate.rating], { stroke: ACCENT, strokeWidth: 2 }),
      Plot.text([estimate.rating], { x: estimate.rating, frameAnchor: "top", dy: -15, text: String, fill: ACCENT, fontWeight: 600 }),
    ],
  }));
  element.onclick = ({ target }) => target.matches("circle") && open(judged[target.__data__].number);
}

function curveChart(element, { acpl, rating, curve, anchors }) {
  chart(element, (width) => ({
    height: 240, marginTop: 22, marginLeft: 36,
    x: ratingAxis(width),
    y: { label: "ACPL", labelArrow: false, grid: true, zero: true, nice: true },
    marks: [
      Plot.line(curve, { stroke: QUIET, strokeWidth: 2 }),
      Plot.dot(anchors, { fill: "var(--card)", stroke: QUIET, strokeWidth: 2, r: 4, title: ([at, loss]) => `${at}: ${loss}` }),
      Plot.ruleY([acpl], { x1: rating.low, x2: rating.high, stroke: ACCENT, strokeWidth: 8, strokeOpacity: 0.35, strokeLinecap: "round" }),
      Plot.dot([[rating.value, acpl]], { fill: ACCENT, stroke: "var(--card)", strokeWidth: 2, r: 7 }),
    ],
  }));
}

// White's winning chances from -1 to 1, as Lichess draws them.
const chances = (score) => (typeof score === "string" ? (score[1] === "-" ? -1 : 1) : Math.tanh((0.00368208 * score) / 2));

function evaluationChart(element, game, ply) {
  const points = game.scores.map((score, at) => [at, chances(score)]), last = points.length - 1;
  const marked = Object.entries(game.judged).map(([at, [, , label]]) => ({ at: +at, label }));
  const phases = [[0, "Opening"], [game.phases[0], "Middlegame"], [game.phases[1], "Endgame"]].filter(([at]) => at !== null);
  chart(element, (width) => ({
    height: 104, margin: 0, marginTop: 18,
    x: { axis: null, domain: [0, last] },
    y: { axis: null, domain: [-1.08, 1.08] },
    color: { type: "identity" },
    marks: [
      Plot.frame({ fill: "var(--graph)", rx: 6 }),
      Plot.differenceY(points, { x: (d) => d[0], y: (d) => d[1], positiveFill: "#fff", negativeFill: "#151412", fillOpacity: 0.9, stroke: "none" }),
      Plot.rectX(game.uncounted ?? [], { x1: (d) => d[0], x2: (d) => d[1], fill: "#8a8782", fillOpacity: 0.4, className: "uncounted" }),
      Plot.line(points, { stroke: "#d85000", strokeWidth: 1.5 }),
      Plot.ruleX(phases.slice(1), { x: (d) => d[0], stroke: QUIET, strokeDasharray: "3 3" }),
      Plot.text(phases.filter(([at], i) => (((phases[i + 1]?.[0] ?? last) - at) / last) * width > 76), { x: (d) => d[0], text: (d) => d[1], frameAnchor: "top", textAnchor: "start", dx: 2, dy: -15, fill: QUIET }),
      Plot.ruleX([ply], { stroke: ACCENT, strokeWidth: 2 }),
      Plot.dot(marked.filter((d) => d.label), { x: "at", y: (d) => points[d.at][1], fill: (d) => `var(--${d.label})`, stroke: "var(--card)", r: 4.5 }),
    ],
  }));
}
