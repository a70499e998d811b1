// The board, the score sheet and the list of games. Text from games goes in as text nodes only.
const byId = (id) => document.getElementById(id);
const MARKS = { blunder: "??", mistake: "?", inaccuracy: "?!" };
const BRUSHES = {
  best: { key: "best", color: "var(--best)", opacity: 1, lineWidth: 13 },
  played: { key: "played", color: "var(--played)", opacity: 1, lineWidth: 6 },
};

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.filter((child) => child !== null && child !== undefined));
  return element;
}

const squares = (uci) => [uci.slice(0, 2), uci.slice(2, 4)];
const pawns = (score) => (typeof score === "number" ? d3.format("+.1f")(Math.round(score / 10) / 10 || 0) : /^#-?0$/.test(score) ? "#" : score);
const clock = (seconds) => (seconds == null ? "" : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
const whiteMoves = (game, ply) => (game.firstPly + ply) % 2 === 1;
const moveNumber = (game, ply) => Math.ceil((game.firstPly + ply) / 2);

// The men after so many plies. Castling, promotion and en passant come ready-made, so no rule of chess is needed.
function menAt(game, ply) {
  const from = d3.max(Object.keys(game.jumps).filter((at) => at <= ply), Number) ?? 0;
  const men = [...(game.jumps[from] ?? game.fen).replace(/\d/g, (count) => "1".repeat(count))];
  const place = ([file, rank]) => 9 * (8 - rank) + file.charCodeAt() - 97;
  for (const move of game.uci.split(" ").slice(from, ply)) {
    const [origin, target] = squares(move).map(place);
    [men[target], men[origin]] = [men[origin], "1"];
  }
  return men.join("");
}

function arrows(game, ply) {
  if (!game.judged[ply]) return [];
  const [best] = game.judged[ply], played = game.uci.split(" ")[ply - 1];
  const arrow = (uci, brush) => ({ orig: squares(uci)[0], dest: squares(uci)[1], brush });
  return [arrow(best || played, "best"), ...(best ? [arrow(played, "played")] : [])];
}

function board(element, settings = {}) {
  const drawable = { brushes: BRUSHES, ...settings.drawable };
  return Chessground(element, { viewOnly: true, animation: { duration: 120 }, ...settings, drawable });
}

class Viewer {
  constructor({ games }) {
    Object.assign(this, { games, board: board(byId("board")) });
    const viewer = byId("viewer");
    viewer.onclick = ({ target, clientX }) => {
      const { step, at, line, length } = target.closest("[data-step], [data-at], [data-line]")?.dataset ?? {};
      if (line) this.enter(+line, +length);
      else if (step) this.step(+step);
      else if (at) this.goTo(+at);
      else if (target.id === "next-mistake") this.goTo(this.mistakes.find((ply) => ply > this.ply) ?? this.mistakes[0]);
      else if (target.closest("#graph")) this.goTo(this.plyUnder(clientX));
    };
    viewer.onkeydown = (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1, Home: -9999, End: 9999, Escape: 0 }[event.key];
      if (by === undefined || event.altKey) return;
      event.preventDefault();
      this.step(by);
    };
    if (byId("list")) {
      byId("list-all").onclick = () => this.listAll();
      this.listAll();
    }
    this.load(byId("list") ? games.length : 1, 0);
  }

  // Within one of the engine's lines, single steps follow that. Any other leads back to the game.
  step(by) {
    if (this.line && Math.abs(by) === 1 && this.line.length + by > 0) this.enter(this.line.number, this.line.length + by);
    else this.goTo(this.line && by === -1 ? this.ply : this.ply + by);
  }

  enter(number, wanted) {
    const { game } = this, line = game.judged[this.ply][4][number], from = this.ply - 1;
    const san = line.san.split(" "), length = Math.min(wanted, san.length);
    const jumps = { ...Object.fromEntries(Object.entries(game.jumps).filter(([at]) => at <= from)), ...line.jumps };
    const uci = [...game.uci.split(" ").slice(0, from), line.uci].join(" ");
    this.line = { number, length };
    this.show({ ...game, uci, jumps }, from + length, san[length - 1], []);
    document.querySelector("#lines .now")?.classList.remove("now");
    document.querySelector(`[data-line="${number}"][data-length="${length}"]`).classList.add("now");
  }

  show(game, ply, san, autoShapes) {
    this.board.set({
      fen: menAt(game, ply),
      lastMove: ply ? squares(game.uci.split(" ")[ply - 1]) : undefined,
      check: /[+#]$/.test(san ?? "") && (whiteMoves(game, ply) ? "black" : "white"),
      drawable: { autoShapes },
    });
  }

  lines(ply) {
    return (this.game.judged[ply]?.[4] ?? []).map(({ san }, number) => {
      const moves = san.split(" ").map((move, before) => {
        const at = ply + before, white = whiteMoves(this.game, at);
        const button = make("button", "link", (white || !before ? moveNumber(this.game, at) + (white ? "." : "…") : "") + move);
        Object.assign(button.dataset, { line: number, length: before + 1 });
        return button;
      });
      return make("p", "small", make("span", "quiet", number ? "Better:" : "What can follow:"), ...moves);
    });
  }

  plyUnder(clientX) {
    const { left, width } = byId("graph").getBoundingClientRect();
    return Math.round(((clientX - left) / width) * this.san.length);
  }

  listAll() {
    this.list(this.games.map((game) => game.number).reverse(), null);
  }

  list(numbers, title) {
    byId("list-title").textContent = `${title ?? "All games"} (${numbers.length})`;
    byId("list-all").hidden = !title;
    const rows = numbers.map((number) => {
      const game = this.games[number - 1];
      const row = make(
        "tr", "",
        make("td", "text", make("button", "link", game.opponent ?? "?")),
        make("td", "", game.opponentRating),
        make("td", `text ${{ 1: "good", 0: "bad" }[game.score] ?? ""}`, `${game.outcome} as ${game.colour === "white" ? "White" : "Black"}`),
        make("td", "text roomy", game.opening),
        make("td", "roomy", game.date),
        byId("graph") && make("td", "", game.accuracy && `${game.accuracy}%`),
        make("td", "roomy", game.alone),
      );
      row.dataset.game = number;
      return row;
    });
    byId("list").replaceChildren();
    rows.forEach((row) => byId("list").append(row));
    byId("list").closest(".game-list").scrollTop = 0;
  }

  open(number, ply = 0) {
    this.load(number, ply);
    byId("games").scrollIntoView();
    byId("viewer").focus({ preventScroll: true });
  }

  load(number, ply) {
    const game = (this.game = this.games[number - 1]);
    this.san = game.san.split(" ").filter(Boolean);
    this.mistakes = Object.keys(game.judged).filter((at) => game.judged[at][2]).map(Number);
    byId("next-mistake")?.toggleAttribute("disabled", !this.mistakes.length);
    const seat = (name, rating) => (rating ? `${name} (${rating})` : name);
    byId("near-name").textContent = seat(game.player, game.rating);
    byId("far-name").textContent = seat(game.opponent ?? "?", game.opponentRating);
    byId("game-title").textContent = game.opening;
    const facts = [`Game ${number}`, game.date, game.timeControl, game.outcome, game.accuracy && `${game.accuracy}% accuracy`];
    byId("game-facts").textContent = facts.filter(Boolean).join(" · ");
    byId("moves").replaceChildren(...this.san.flatMap((san, before) => this.entry(san, before + 1)));
    document.querySelector("#list .now")?.classList.remove("now");
    document.querySelector(`#list [data-game="${number}"]`)?.classList.add("now");
    this.board.set({ orientation: game.colour });
    this.goTo(ply);
  }

  entry(san, ply) {
    const { game } = this, label = game.judged[ply]?.[2];
    const move = make("b", label ?? "", san + (MARKS[label] ?? ""), make("small", "", pawns(game.scores[ply])));
    move.dataset.at = ply;
    if (whiteMoves(game, ply)) return [make("i", "", moveNumber(game, ply)), move];
    return ply === 1 ? [make("i", "", moveNumber(game, ply)), make("span", "", "…"), move] : [move];
  }

  goTo(wanted) {
    const { game } = this, ply = (this.ply = Math.max(0, Math.min(this.san.length, wanted)));
    this.line = null;
    this.show(game, ply, this.san[ply - 1], arrows(game, ply));
    if (byId("lines").contains(document.activeElement)) byId("viewer").focus({ preventScroll: true });
    byId("lines").replaceChildren(...this.lines(ply));
    const ownLast = whiteMoves(game, ply) === (game.colour === "white");
    const left = (at) => clock(game.clocks?.[(at < 1 ? at + 2 : at) - 1]);
    byId("near-clock").textContent = left(ownLast ? ply : ply - 1);
    byId("far-clock").textContent = left(ownLast ? ply - 1 : ply);
    byId("score").textContent = pawns(game.scores[ply]) ?? "";
    byId("remark").replaceChildren(...this.remark(ply));

    const moves = byId("moves"), now = moves.querySelector(`[data-at="${ply}"]`);
    moves.querySelector(".now")?.classList.remove("now");
    now?.classList.add("now");
    moves.scrollTop = now ? now.offsetTop - moves.clientHeight / 2 : 0;
    if (byId("graph") && this.san.length) evaluationChart(byId("graph"), game, ply);
  }

  remark(ply) {
    if (!ply) return ["Step with the buttons or the arrow keys."];
    const move = `${moveNumber(this.game, ply)}${whiteMoves(this.game, ply) ? "." : "…"}${this.san[ply - 1]}`;
    if (!this.game.judged[ply]) return [move];
    const [, best, label, text] = this.game.judged[ply];
    if (label) return [make("b", label, `${move}${MARKS[label]} is ${label === "inaccuracy" ? "an" : "a"} ${label}.`), ` ${text}`];
    return [text ? `${move}: ${text}` : best ? `${move} is fine; the engine likes ${best}.` : `${move} is the engine's move too.`];
  }
}
