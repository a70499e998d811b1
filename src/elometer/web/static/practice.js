"use strict";
// The puzzles that are due, one after another. The server judges every move, and decides what is due.
const { player } = byId("puzzle").dataset, cause = new URLSearchParams(location.search).get("cause");
const STEP_MS = 750;
const playing = board(byId("puzzle-board"), {
  viewOnly: false,
  movable: { free: false, events: { after: moved } },
  premovable: { enabled: false },
  drawable: { enabled: false },
});
let queue = [], firstTries = [], at = 0; // the session
let hinted = false, line = [], place = 0, timer, promoting; // the puzzle
const isOpen = () => byId("puzzle").dataset.state === "open";

async function load(more = false) {
  const found = await ask(`/api/v1/practice?${new URLSearchParams({ player, more, ...(cause && { cause }) })}`);
  showCauses(found.players[0]);
  return found;
}

async function begin(more) {
  const { due, players: [own] } = await load(more);
  if (!due.length) return rest(own);
  [queue, firstTries, at] = [due, [], 0];
  pose();
}

function setState(state) {
  const shown = { open: ["hint", "give-up", "typed"], wrong: ["again", "give-up"], over: ["next", "see-game"] }[state];
  byId("puzzle").dataset.state = state;
  if (shown) for (const id of ["hint", "again", "give-up", "next", "typed", "see-game"]) byId(id).hidden = !shown.includes(id);
  byId("place").textContent = `${at + 1} of ${queue.length}`;
  const marks = queue.map((_, number) => make("i", { className: firstTries[number] ?? (number === at ? "now" : "") }));
  byId("marks").replaceChildren(...marks);
}

function pose() {
  const puzzle = queue[at];
  const hadFocus = byId("main").contains(document.activeElement);
  hinted = false;
  byId("rest").hidden = true;
  byId("puzzle").hidden = false;
  playing.redrawAll(); // it has no size while it is hidden
  byId("cause").textContent = puzzle.title;
  Object.assign(byId("to-move"), { textContent: `${sentence(puzzle.turn)} to move`, className: `side ${puzzle.turn}` });
  byId("task").textContent = puzzle.task;
  const when = puzzle.date ? [" on ", make("time", {}, puzzle.date)] : [];
  byId("origin").replaceChildren(`From your game${puzzle.opponent ? ` against ${puzzle.opponent}` : ""}`, ...when, ".");
  byId("see-game").href = `/review/${player}?game=${puzzle.game}#${puzzle.ply}`;
  playing.set({ orientation: puzzle.turn, animation: { enabled: false } });
  offer();
  playing.set({ animation: { enabled: !matchMedia("(prefers-reduced-motion)").matches } });
  if (hadFocus && document.activeElement !== byId("move")) byId("puzzle").focus({ preventScroll: true });
  byId("puzzle").scrollIntoView({ block: "nearest" });
}

// The position, ready for a move.
function offer() {
  const puzzle = queue[at];
  clearTimeout(timer);
  line = [];
  byId("verdict").hidden = byId("promotion").hidden = true;
  byId("move").value = byId("move-error").textContent = "";
  setState("open");
  showPosition();
  playing.set({ movable: { color: puzzle.turn, dests: destinations(puzzle.moves) } });
}

function showPosition() {
  const { fen, turn, check, last, kind, mistake, hint } = queue[at];
  const autoShapes = [kind === "better" ? arrow(mistake, "played") : badge(mistake, "mistake"), ...(hinted ? [{ orig: hint, brush: "best" }] : [])];
  setBoard(playing, { fen, turnColor: turn, check, lastMove: last ? squares(last) : undefined, drawable: { autoShapes } });
}

// After so many moves of the line.
function showLine(wanted) {
  clearTimeout(timer);
  place = Math.max(0, Math.min(line.length, wanted));
  all("button", byId("verdict-line")).forEach((button, number) => button.classList.toggle("now", number + 1 === place));
  if (!place) return showPosition();
  const { fen, turn, check, move } = line[place - 1], { label } = byId("verdict").dataset;
  const autoShapes = place > 1 ? [] : [{ right: badge(move, "right", "✓"), blunder: badge(move, "blunder", "✗") }[label] ?? arrow(move, "best")];
  setBoard(playing, { fen, turnColor: turn, check, lastMove: squares(move), drawable: { autoShapes } });
}

function playOut(from) {
  showLine(from);
  if (place < line.length) timer = setTimeout(() => playOut(place + 1), STEP_MS);
}

function moved(from, to) {
  if (queue[at].moves.includes(from + to)) return play(from + to);
  if (!queue[at].moves.includes(`${from}${to}q`)) return offer();
  promoting = from + to;
  byId("promotion").hidden = false;
  byId("promotion").firstElementChild.focus();
}

// Without a move, it asks for the answer.
async function play(move) {
  const before = byId("puzzle").dataset.state;
  if (!["open", "wrong"].includes(before)) return;
  setState("asking");
  byId("promotion").hidden = true;
  playing.set({ movable: { color: undefined } });
  try {
    showVerdict(await ask(`/api/v1/practice/${player}/${queue[at].id}`, formOf({ move: move ?? "", hinted })), !move);
  } catch (refusal) {
    const typed = byId("move").value;
    offer();
    if (!refusal.fields?.move) return complain(refusal);
    byId("move").value = typed;
    byId("move-error").textContent = sentence(refusal.message);
  }
}

function showVerdict({ right, text, line: moves, in_game: inGame }, gaveUp) {
  firstTries[at] ??= right ? "right" : "wrong";
  line = moves;
  byId("verdict").hidden = false;
  byId("verdict").dataset.label = right ? "right" : gaveUp ? "answer" : "blunder";
  byId("verdict-title").textContent = right ? "That is right" : gaveUp ? "The answer" : "Not that one";
  byId("verdict-text").textContent = text;
  byId("in-game").textContent = inGame ? `In the game: ${inGame}` : "";
  const buttons = line.map(({ ply, san }, number) => make("button", { className: "link", onclick: () => showLine(number + 1) }, numbered(ply, san, !number)));
  byId("verdict-line").replaceChildren(...(line.length > 1 ? [make("span", { className: "quiet" }, "Play it through:"), ...buttons] : []));
  setState(right || gaveUp ? "over" : "wrong");
  byId(right || gaveUp ? "next" : "again").focus({ preventScroll: true });
  byId("verdict").scrollIntoView({ block: "nearest" });
  if (right || gaveUp) showLine(1);
  else playOut(1);
}

function rest({ causes, untried, next, due }) {
  const card = byId("rest"), right = firstTries.filter((outcome) => outcome === "right").length;
  const hasAny = causes.some((one) => [null, one.cause].includes(cause)), isWorking = !("done" in byId("work").dataset);
  const minutes = next && Math.ceil((Date.parse(next) - Date.now()) / 60_000);
  const [count, unit] = minutes < 90 ? [minutes, "minute"] : minutes < 2160 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  const [title, text] = hasAny
    ? [firstTries.length ? `${right} of ${firstTries.length} right at the first try` : "Nothing is due", due ? "" : next ? `The next position comes back in ${plural(Math.round(count), unit)}.` : "New ones come tomorrow."]
    : isWorking
      ? ["The puzzles are being made", "The first ones appear here as soon as the engine has been through some games."]
      : ["No puzzles yet", byId("no-engine") ? "They are made once the engine is there." : "No mistake in these games has one clear answer. More games will bring some."];
  card.querySelector("h2").textContent = title;
  card.querySelector("p").textContent = text;
  byId("more").hidden = !untried && !due;
  card.hidden = false;
  byId("puzzle").hidden = true;
  if (firstTries.length) card.focus();
}

function showCauses({ causes }) {
  const sum = (name) => d3.sum(causes, (one) => one[name]);
  const everything = { cause: null, title: "All causes", positions: sum("positions"), solved: sum("solved"), tried: sum("tried") };
  const rows = [everything, ...causes].map((one) => {
    const shares = [one.solved, one.positions - one.tried, one.tried - one.solved].map((count) => make("i", { style: `flex:${count}` }));
    return make(
      "a", { href: one.cause ? `?cause=${encodeURIComponent(one.cause)}` : location.pathname, ariaCurrent: one.cause === cause ? "true" : null },
      make("b", {}, one.title),
      make("span", { className: "results" }, ...shares),
      make("span", { className: "spread quiet small" }, `${one.solved} of ${one.positions} solved`, one.in_plan && make("span", { className: "tag possible" }, "in the plan")),
    );
  });
  byId("cause-list").replaceChildren(...rows);
  byId("causes").hidden = !causes.length;
}

async function next() {
  const isLast = ++at === queue.length;
  if (isLast) setState("asking");
  else pose();
  const { players: [own] } = await load();
  if (isLast) rest(own);
}

on("click", "[data-promote]", (button) => play(promoting + button.dataset.promote));
on("click", "#give-up", () => play(null));
on("click", "#next", () => at < queue.length && next().catch(complain));
on("click", "#more", () => begin(true).catch(complain));
on("click", "#again", () => {
  offer();
  byId("puzzle").focus({ preventScroll: true });
});
on("click", "#hint", () => {
  if (!isOpen()) return;
  hinted = true;
  offer();
  byId("task").textContent = `${queue[at].task} Move the ${playing.state.pieces.get(queue[at].hint).role} on ${queue[at].hint}.`;
});
on("submit", "#typed", (_, event) => {
  event.preventDefault();
  if (byId("move").value.trim()) play(byId("move").value);
});

// The arrows step through a line, and a letter starts a typed move.
on("keydown", "#puzzle", (_, event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && line.length) showLine(place + by);
  else if (event.key === "Escape" && isOpen()) offer();
  else if (/^[a-z0]$/i.test(event.key) && isOpen() && !event.ctrlKey && !event.metaKey) byId("move").focus();
});

for (const type of ["answered", "worked"]) document.addEventListener(type, () => (byId("puzzle").hidden && !firstTries.length ? begin() : load()).catch(complain));
begin().catch(complain);
