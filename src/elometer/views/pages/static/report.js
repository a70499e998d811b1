"use strict";
// Sets a report, a review or the openings going, from the data that comes with them.
const FEW_GAMES = 5;
let data, viewer, walker;

const resultTag = (game) => make("span", { className: `result ${{ 1: "good", 0: "bad" }[game.score] ?? "quiet"}` }, game.outcome);

// The app calls it again for each better answer, and the game on the board stays.
function startReport() {
  const before = viewer && { key: viewer.game.key, ply: viewer.ply };
  for (const old of boards.splice(0)) old.destroy();
  data = JSON.parse(byId("data")?.textContent ?? "null");
  viewer = byId("viewer") && new Viewer(data);
  walker = byId("walker") && new Walker(data);
  if (byId("list")) listGames();
  if (viewer) {
    const same = data.games.find((game) => game.key === before?.key);
    viewer.load(same?.number ?? (byId("list") ? data.games.length : 1), same ? before.ply : 0);
  }
  if (byId("levels")) levelsChart(byId("levels"), data.estimate, data.levels);
  if (byId("periods")) periodsChart(byId("periods"), data.estimate.periods);
  if (byId("path")) pathChart(byId("path"), data.path, data.games);
  if (byId("cluster")) clusterChart(byId("cluster"), data.estimate, data.games, (number) => viewer.open(number));
  if (byId("curve")) curveChart(byId("curve"), data.secondOpinion);
  if (byId("breakdowns")) showBreakdown(document.querySelector("[data-tab]").dataset.tab);
  for (const card of all(".mistakes button")) {
    const game = data.games[card.dataset.game - 1], ply = +card.dataset.ply;
    const isEnd = "end" in card.dataset; // of the game, which has no move to show
    board(card.firstElementChild, { fen: menAt(game, isEnd ? ply : ply - 1), orientation: game.colour, coordinates: false, drawable: { autoShapes: isEnd ? [] : arrows(game, ply) } });
  }
  measureBoards();
}

// For paper, where a board is scaled as a whole.
function measureBoards() {
  const small = matchMedia("screen").matches ? all(".mistakes .board") : [];
  small.map((element) => element.clientWidth).forEach((width, at) => (small[at].style.cssText = `--pixels:${width};--side:${width}px`));
}

// Without `numbers`, the latest few or all of them.
function listGames(numbers, title) {
  const rows = (numbers ?? data.games.map((game) => game.number).reverse()).map((number) => {
    const game = data.games[number - 1], cell = (className, ...content) => make("td", { className }, ...content);
    const opponent = make("button", { className: `link side ${game.colour === "white" ? "black" : "white"}` }, game.opponent);
    return make(
      "tr", { className: game === viewer.game ? "now" : "", dataset: { game: number } },
      cell("text", resultTag(game)),
      cell("text", opponent, " ", make("small", { className: "quiet" }, game.opponentRating)),
      cell("text roomy", game.opening),
      cell("roomy quiet", game.date),
      byId("graph") && cell("", game.accuracy && `${game.accuracy}%`),
      cell("roomy", game.alone),
    );
  });
  byId("list").replaceChildren();
  rows.forEach((row) => byId("list").append(row));
  byId("list-title").textContent = title ?? "Latest games";
  Object.assign(byId("list-all"), { hidden: title ? !numbers : rows.length <= FEW_GAMES, textContent: `Show all ${plural(data.games.length, "game")}` });
  byId("game-list").classList.toggle("few", !title);
  byId("game-list").scrollTop = 0;
}

function showBreakdown(key) {
  for (const tab of all("[data-tab]")) {
    tab.ariaPressed = tab.dataset.tab === key;
    byId(tab.dataset.tab).classList.toggle("shut", tab.dataset.tab !== key);
  }
}

on("click", "[data-tab]", (tab) => showBreakdown(tab.dataset.tab));
on("click", ".show-all", (button) => button.closest(".breakdown").classList.add("all"));
on("click", "#retry", () => save("retry.pgn", new Blob([data.retry])));
on("click", "#list-all", () => {
  listGames(null, "All games");
  byId("list").querySelector("button").focus();
});
on("click", "[data-game]", ({ dataset: { game, ply = 0 } }) => {
  if (viewer) viewer.open(+game, +ply);
  else location.assign(`${data.review}${data.games[game - 1].key}#${ply}`);
});
on("click", "[data-games]", ({ dataset: { games, title } }) => {
  const numbers = games.split(" ").map(Number);
  listGames(numbers, `${title} (${numbers.length})`);
  viewer.open(numbers[0]);
});
addEventListener("resize", measureBoards);
addEventListener("beforeprint", () => document.querySelector(".elsewhere")?.setAttribute("open", ""));

// The keys go to the board that has the focus. Left and right also go to the one in sight.
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1, Home: -9999, End: 9999, Escape: 0 }[event.key];
  if (by === undefined || event.altKey || event.target.closest?.("input, select, textarea, dialog, .wide:focus")) return;
  const inSight = (one) => {
    const { top, bottom } = one.element.getBoundingClientRect();
    return Math.abs(by) === 1 && top < innerHeight / 2 && bottom > innerHeight / 3;
  };
  const both = [viewer, walker].filter(Boolean), target = both.find((one) => one.element.contains(event.target)) ?? both.find(inSight);
  if (!target) return;
  event.preventDefault();
  target.step(by);
});
