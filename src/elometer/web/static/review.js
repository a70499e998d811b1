"use strict";
// The pages of Review that have a board. The address holds the move, so that a reload or a link finds it again.
function start() {
  const ply = +location.hash.slice(1) || 0;
  startReport();
  viewer?.goTo(ply);
  if (!document.querySelector("dialog[open]")) (viewer ?? walker)?.element.focus({ preventScroll: true });
}

// Browsers limit how often an address may change, and a key that is held down is faster.
let noting;
document.addEventListener("stepped", ({ detail: ply }) => {
  clearTimeout(noting);
  noting = setTimeout(() => history.replaceState(null, "", `#${ply}`), 200);
});
document.addEventListener("answered", start);
start();
