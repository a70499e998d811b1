"use strict";
// A game on the board, with its score sheet, its graph and what there is to say of each move. Every score is White's.
const pawns = (score) => (typeof score === "number" ? d3.format("+.1f")(Math.round(score / 10) / 10 || 0) : /^#-?0$/.test(score) ? "#" : score);
const whiteMoves = (game, ply) => (game.firstPly + ply) % 2 === 1;

function standing(score) {
  const side = chances(score) > 0 ? "White" : "Black";
  if (typeof score === "string") return /^#-?0$/.test(score) ? "Checkmate" : `${side} can mate in ${score.replace(/\D/g, "")}`;
  return Math.abs(score) < 100 ? "About level" : `${side} is ${Math.abs(score) < 300 ? "better" : "winning"}`;
}

function clock(seconds) {
  if (seconds == null) return "";
  const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor), two = d3.format("02d");
  if (days) return `${plural(days, "day")} ${hours} h`;
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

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
  return [arrow(best || played, "best"), ...(best ? [arrow(played, "played")] : [])];
}

class Viewer {
  constructor({ games, review }) {
    Object.assign(this, { games, review, board: board(byId("board")), element: byId("viewer") });
    this.element.onclick = ({ target, clientX }) => {
      const { step, at, line, length } = target.closest("[data-step], [data-at], [data-line]")?.dataset ?? {};
      if (line) this.enter(+line, +length);
      else if (step) this.step(+step);
      else if (at) this.goTo(+at);
      else if (target.closest("#flip")) this.turn(this.board.state.orientation === "white" ? "black" : "white");
      else if (target.id === "next-mistake") this.goTo(this.mistakes.find((ply) => ply > this.ply) ?? this.mistakes[0]);
      else if (target.closest("#graph")) this.goTo(this.plyUnder(clientX));
    };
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
    this.evaluate(game.scores[number ? from : this.ply]);
    document.querySelector("#lines .now")?.classList.remove("now");
    document.querySelector(`[data-line="${number}"][data-length="${length}"]`).classList.add("now");
  }

  show(game, ply, san, autoShapes) {
    setBoard(this.board, {
      fen: menAt(game, ply),
      lastMove: ply ? squares(game.uci.split(" ")[ply - 1]) : undefined,
      check: /[+#]$/.test(san ?? "") && (whiteMoves(game, ply) ? "black" : "white"),
      drawable: { autoShapes },
    });
  }

  evaluate(score) {
    byId("gauge").hidden = byId("score").parentElement.hidden = score === undefined;
    if (score === undefined) return;
    byId("gauge").style.setProperty("--white", `${50 + 50 * chances(score)}%`);
    Object.assign(byId("score"), { textContent: pawns(score), className: chances(score) < 0 ? "black" : "white" });
    byId("standing").textContent = standing(score);
  }

  lines(ply) {
    return (this.game.judged[ply]?.[4] ?? []).map(({ san }, line) => {
      const moves = san.split(" ").map((move, before) =>
        make("button", { className: "link", dataset: { line, length: before + 1 } }, numbered(this.game.firstPly + ply + before, move, !before)),
      );
      return make("p", { className: "small" }, make("span", { className: "quiet" }, line ? "Better:" : "What can follow:"), ...moves);
    });
  }

  plyUnder(clientX) {
    const { left, width } = byId("graph").getBoundingClientRect();
    return Math.round(((clientX - left) / width) * this.san.length);
  }

  open(number, ply = 0) {
    this.load(number, ply);
    this.element.scrollIntoView({ block: this.element.offsetHeight < innerHeight ? "nearest" : "start" });
    this.element.focus({ preventScroll: true });
  }

  load(number, ply) {
    const game = (this.game = this.games[number - 1]);
    this.san = game.san.split(" ").filter(Boolean);
    this.mistakes = Object.keys(game.judged).filter((at) => game.judged[at][2]).map(Number);
    byId("next-mistake")?.toggleAttribute("disabled", !this.mistakes.length);
    byId("uncounted")?.toggleAttribute("hidden", !game.uncounted?.length);
    byId("game-title").textContent = game.opening;
    const facts = [this.games.length > 1 && `Game ${number}`, game.date, game.timeControl, game.outcome, game.accuracy && `${game.accuracy}% accuracy`];
    byId("game-facts").textContent = facts.filter(Boolean).join(" · ");
    byId("in-review").hidden = !this.review;
    byId("moves").replaceChildren(...this.san.flatMap((san, before) => this.entry(san, before + 1)));
    document.querySelector("#list .now")?.classList.remove("now");
    document.querySelector(`#list [data-game="${number}"]`)?.classList.add("now");
    this.ply = ply;
    this.turn(game.colour);
  }

  turn(orientation) {
    const { game } = this, seats = [[game.player, game.rating], [game.opponent, game.opponentRating]];
    const colours = [orientation, orientation === "white" ? "black" : "white"];
    ["near", "far"].forEach((place, at) => {
      const [name, rating] = seats[+(colours[at] !== game.colour)];
      Object.assign(byId(`${place}-name`), { textContent: rating ? `${name} (${rating})` : name, className: `side ${colours[at]}` });
    });
    byId("gauge").classList.toggle("turned", orientation === "black");
    this.board.set({ orientation });
    this.goTo(this.ply);
  }

  entry(san, ply) {
    const { game } = this, label = game.judged[ply]?.[2], number = make("i", {}, Math.ceil((game.firstPly + ply) / 2));
    const move = make("button", { className: label ?? "", tabIndex: -1, dataset: { at: ply } }, san + (MARKS[label] ?? ""), make("small", {}, pawns(game.scores[ply])));
    return whiteMoves(game, ply) ? [number, move] : ply === 1 ? [number, make("span", {}, "…"), move] : [move];
  }

  goTo(wanted) {
    const { game } = this, ply = (this.ply = Math.max(0, Math.min(this.san.length, wanted))), label = game.judged[ply]?.[2];
    const moves = byId("moves"), hadFocus = [moves, byId("lines")].some((part) => part.contains(document.activeElement));
    this.line = null;
    this.show(game, ply, this.san[ply - 1], [...arrows(game, ply), ...(label ? [badge(game.uci.split(" ")[ply - 1], label)] : [])]);
    this.evaluate(game.scores[ply]);
    byId("lines").replaceChildren(...this.lines(ply));
    byId("remark").replaceChildren(...this.remark(ply));
    byId("coach").dataset.label = label ?? "";
    if (this.review) byId("in-review").href = `${this.review}${game.key}#${ply}`;
    const nearLast = whiteMoves(game, ply) === (this.board.state.orientation === "white");
    const left = (at) => clock(game.clocks?.[(at < 1 ? at + 2 : at) - 1]);
    byId("near-clock").textContent = left(nearLast ? ply : ply - 1);
    byId("far-clock").textContent = left(nearLast ? ply - 1 : ply);

    for (const move of all("button", moves)) {
      move.classList.toggle("now", +move.dataset.at === ply);
      move.tabIndex = +move.dataset.at === (ply || 1) ? 0 : -1;
    }
    const now = moves.querySelector("[tabindex='0']");
    if (hadFocus) now.focus({ preventScroll: true });
    moves.scrollTop = now ? now.offsetTop - (moves.clientHeight - now.offsetHeight) / 2 : 0;
    if (byId("graph") && this.san.length) evaluationChart(byId("graph"), game, ply);
    this.element.dispatchEvent(new CustomEvent("stepped", { bubbles: true, detail: ply }));
  }

  remark(ply) {
    if (!ply) return [`Step through the game with the buttons or the arrow keys${this.mistakes.length ? ", or go straight to the next mistake" : ""}.`];
    const move = numbered(this.game.firstPly + ply, this.san[ply - 1], true);
    if (!this.game.judged[ply]) return [move];
    const [, best, label, text] = this.game.judged[ply];
    if (label) return [make("b", { className: label }, `${move}${MARKS[label]} is ${label === "inaccuracy" ? "an" : "a"} ${label}.`), ` ${text}`];
    return [text ? `${move}: ${text}` : best ? `${move} is fine; the engine likes ${best}.` : `${move} is the engine's move too.`];
  }
}
