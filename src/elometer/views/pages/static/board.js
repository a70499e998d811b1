"use strict";
// A board, and the signs that go on it.
const MARKS = { blunder: "??", mistake: "?", inaccuracy: "?!" };
const BRUSHES = {
  best: { key: "best", color: "var(--best)", opacity: 1, lineWidth: 13 },
  played: { key: "played", color: "var(--played)", opacity: 1, lineWidth: 7 },
};
const BADGES = { blunder: "#c22f2f", mistake: "#b86a00", inaccuracy: "#1667b4", right: "#3d7a12" };
const boards = [];

const squares = (uci) => [uci.slice(0, 2), uci.slice(2, 4)];
const arrow = (uci, brush) => ({ orig: squares(uci)[0], dest: squares(uci)[1], brush });
const badge = (uci, kind, text = MARKS[kind]) => ({ orig: squares(uci)[1], label: { text, fill: BADGES[kind] } });
const numbered = (ply, san, isFirst) => (ply % 2 ? `${(ply + 1) / 2}.` : isFirst ? `${ply / 2}…` : "") + san;

function board(element, settings = {}) {
  const animation = { duration: 160, enabled: !matchMedia("(prefers-reduced-motion)").matches };
  const drawable = { brushes: BRUSHES, ...settings.drawable };
  const made = Chessground(element, { viewOnly: true, animation, ...settings, drawable });
  // It remembers where it is on the screen, which any change above it makes wrong.
  element.addEventListener("pointerdown", () => made.state.dom.bounds.clear(), true);
  boards.push(made);
  return made;
}

// The squares to which each man may go, from moves in UCI.
const destinations = (moves) => d3.rollup(moves, (own) => own.map((uci) => squares(uci)[1]), (uci) => squares(uci)[0]);

// Shows a position, also to one who cannot see it.
function setBoard(shown, settings) {
  shown.set(settings);
  const men = (colour) => [...shown.state.pieces].filter(([, man]) => man.color === colour).map(([at, man]) => `${man.role} ${at}`);
  shown.state.dom.elements.wrap.ariaLabel = `White: ${men("white").join(", ")}. Black: ${men("black").join(", ")}.`;
}
