"use strict";
// The player's openings, walked on a board. `walked` holds the branches taken from the start.
const LATEST_HERE = 3;

class Walker {
  constructor({ openings, games }) {
    const movable = { free: false, color: "both", events: { after: (from, to) => this.take(this.here.next.findIndex((branch) => branch.uci.startsWith(from + to))) } };
    const settings = { viewOnly: false, movable, premovable: { enabled: false }, drawable: { enabled: false } };
    Object.assign(this, { openings, games, board: board(byId("tree-board"), settings), element: byId("walker") });
    this.element.onclick = ({ target }) => {
      const { colour, branch, back } = target.closest("button")?.dataset ?? {};
      if (colour) this.begin(colour);
      if (branch) this.take(+branch);
      if (back) this.step(-back);
    };
    this.begin(Object.keys(openings)[0]);
  }

  get here() {
    return this.openings[this.colour][this.walked.at(-1)?.to ?? 0];
  }

  begin(colour) {
    for (const button of all("[data-colour]")) button.ariaPressed = button.dataset.colour === colour;
    Object.assign(this, { colour, walked: [] });
    this.show();
  }

  take(number) {
    if (this.here.next[number]) this.walked.push(this.here.next[number]);
    this.show();
  }

  // Forwards is by the commonest move.
  step(by) {
    if (by > 0) return this.take(0);
    this.walked.length = Math.max(0, this.walked.length + by);
    this.show();
  }

  results(position) {
    const scores = position.numbers.map((number) => this.games[number - 1].score);
    return [1, 0.5, 0].map((score) => scores.filter((own) => own === score).length);
  }

  show() {
    const { here, walked } = this, last = walked.at(-1), hadFocus = this.element.contains(document.activeElement);
    const shapes = last?.error ? [arrow(last.error.best, "best"), badge(last.uci, last.error.label)] : here.next.slice(0, 3).map(({ uci }) => arrow(uci, "played"));
    setBoard(this.board, {
      fen: here.fen,
      orientation: this.colour,
      turnColor: walked.length % 2 ? "black" : "white",
      lastMove: last && squares(last.uci),
      movable: { dests: destinations(here.next.map(({ uci }) => uci)) },
      drawable: { autoShapes: shapes },
    });
    const trail = walked.map(({ move }, at) => make("button", { className: "link", dataset: { back: walked.length - at - 1 } }, numbered(at + 1, move)));
    byId("trail").replaceChildren(...(trail.length ? trail : ["Choose a move, or play it on the board."]));
    const [won, drawn, lost] = this.results(here);
    const open = here.numbers.length - won - drawn - lost, record = `${won} won, ${drawn} drawn, ${lost} lost${open ? `, ${open} unfinished` : ""}`;
    const expected = here.expected === null ? "" : ` The ratings would expect ${d3.format(".0%")(here.expected)} of the points.`;
    const after = here.standing && last ? ` On average, ${this.colour === "white" ? "White" : "Black"} was ${here.standing} after the opening.` : "";
    byId("tree-facts").replaceChildren(make("b", {}, plural(here.numbers.length, "game")), `: ${record}.${expected}${after}`);
    Object.assign(byId("tree-error"), { textContent: last?.error?.text ?? "", className: last?.error?.label ?? "" });
    byId("branches").replaceChildren(...this.branches(), ...this.latest());
    if (hadFocus && !this.element.contains(document.activeElement)) (byId("branches").querySelector("button") ?? this.element).focus({ preventScroll: true });
  }

  branches() {
    const isOwn = (this.walked.length % 2 === 0) === (this.colour === "white");
    const rows = this.here.next.map(({ move, games, to, error }, branch) => {
      const counts = this.results(this.openings[this.colour][to]);
      const shares = counts.map((count) => make("i", { style: `flex:${count}` }));
      return make(
        "button", { className: "branch", dataset: { branch } },
        make("b", { className: error?.label ?? "" }, numbered(this.walked.length + 1, move, true) + (MARKS[error?.label] ?? "")),
        make("span", { className: "quiet small" }, plural(games, "game")),
        make("span", { className: "results", role: "img", ariaLabel: `${counts[0]} won, ${counts[1]} drawn, ${counts[2]} lost` }, ...shares),
      );
    });
    return [make("h3", {}, !rows.length ? "From here, every game went its own way" : isOwn ? "Played next" : "The opponents' replies"), ...rows];
  }

  latest() {
    const rows = this.here.numbers.slice(-LATEST_HERE).reverse().map((number) => {
      const game = this.games[number - 1];
      return make("button", { className: "branch", dataset: { game: number, ply: this.walked.length } }, make("span", {}, game.opponent), make("span", { className: "quiet small" }, game.date), resultTag(game));
    });
    return [make("h3", {}, "The latest of these games"), ...rows];
  }
}
