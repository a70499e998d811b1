// Sets a report, or a review, going.
const data = JSON.parse(byId("data").textContent);
const viewer = new Viewer(data);

if (byId("levels")) levelsChart(byId("levels"), data.estimate, data.levels);
if (byId("path")) pathChart(byId("path"), data.path, data.games);
if (byId("cluster")) clusterChart(byId("cluster"), data.estimate, data.games, (number) => viewer.open(number));
if (byId("curve")) curveChart(byId("curve"), data.secondOpinion);

for (const card of document.querySelectorAll(".mistakes button")) {
  const game = data.games[card.dataset.game - 1], ply = +card.dataset.ply, element = card.firstElementChild;
  const isEnd = "end" in card.dataset; // of the game, which has no move to show
  board(element, { fen: menAt(game, isEnd ? ply : ply - 1), orientation: game.colour, coordinates: false, drawable: { autoShapes: isEnd ? [] : arrows(game, ply) } });
  const measure = () => element.style.cssText = `--pixels:${element.clientWidth};--side:${element.clientWidth}px`;
  measure();
  addEventListener("resize", () => matchMedia("screen").matches && measure());
}

function showBreakdown(key) {
  for (const tab of document.querySelectorAll("[data-tab]")) {
    tab.setAttribute("aria-pressed", tab.dataset.tab === key);
    byId(tab.dataset.tab).classList.toggle("shut", tab.dataset.tab !== key);
  }
}
if (byId("breakdowns")) showBreakdown(document.querySelector("[data-tab]").dataset.tab);

function save(name, text) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([text])) });
  link.click();
}

document.addEventListener("click", ({ target }) => {
  const { tab, game, ply, games, title } = target.closest("[data-tab], [data-game], [data-games]")?.dataset ?? {};
  if (tab) showBreakdown(tab);
  if (game) viewer.open(+game, +(ply ?? 0));
  if (games) {
    const numbers = games.split(" ").map(Number);
    viewer.list(numbers, title);
    viewer.open(numbers[0]);
  }
  if (target.matches(".show-all")) target.closest(".breakdown").classList.add("all");
  if (target.id === "retry") save("retry.pgn", data.retry);
});
