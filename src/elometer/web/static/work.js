"use strict";
// Follows a job on the server; and the one, if the page has it, that works out the page's answer.
const STAGES = {
  fetching: "Downloading the games",
  reading: "Reading the games",
  instant: "Judging the moves",
  waiting: "Waiting for the engine",
  engine: "The engine takes a quick look at every game",
  review: "The engine looks closely at the latest games",
  puzzles: "Making puzzles of the mistakes",
  game: "The engine is going through the game",
};

// Gives the last status, or throws if the job failed. `show` is given each new state of the page's `part`.
async function follow(start, panel, part = "", show = () => {}) {
  const [stage, count, bar, hint, stop] = [".stage", ".count", "progress", ".hint", ".stop"].map((name) => panel.querySelector(name));
  const mine = (panel.following = {});
  const tell = ({ stage: now, done, total, warnings = [] }) => {
    if (stage.textContent !== STAGES[now]) stage.textContent = STAGES[now];
    count.textContent = now === "game" ? "" : total ? `${done} of ${total}` : done || "";
    hint.textContent = now === "fetching" ? warnings.at(-1) ?? "" : "";
    if (total && done) bar.value = done / total;
    else bar.removeAttribute("value");
  };
  tell({ stage: "reading" });
  panel.hidden = false;
  try {
    const started = start();
    stop.onclick = () => started.then(({ id }) => request(`/work/${id}/cancel`, new FormData())).catch(() => {});
    const { id } = await started;
    for (let seen = 0, pause = 40; ; pause = Math.min(400, pause * 1.3)) {
      const status = await ask(`/work/${id}?seen=${seen}&part=${part}`);
      if (panel.following !== mine) return { state: "replaced" };
      if (status.html !== null) show(status.html);
      seen = status.shown;
      if (status.state === "failed") throw new Refusal(status);
      if (status.state !== "running") return status;
      tell(status);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  } finally {
    if (panel.following === mine) {
      if (panel.contains(document.activeElement)) (panel.closest("dialog") ?? byId("main")).focus({ preventScroll: true });
      panel.hidden = true;
    }
  }
}

// The page is told by the event `answered`. The section that is being read stays where it is, and keeps the focus.
function showBetter(html) {
  const reading = all("#answer > section[id]").find((section) => scrollY > 0 && section.getBoundingClientRect().bottom > innerHeight / 2);
  const top = reading?.getBoundingClientRect().top, focused = document.activeElement.closest("#answer [tabindex][id]");
  if (html) showAnswer(html);
  document.dispatchEvent(new Event("answered"));
  if (reading && byId(reading.id)) scrollBy(0, byId(reading.id).getBoundingClientRect().top - top);
  if (focused) byId(focused.id)?.focus({ preventScroll: true });
}

// Whatever happens to the work, what is on the screen stays.
async function workOut(address = byId("work").dataset.work) {
  const card = byId("work"), halted = card.querySelector(".halted");
  let status, why = "Stopped. Going on repeats nothing that is done.";
  card.hidden = false;
  halted.hidden = true;
  try {
    status = await follow(() => ask(address, new FormData()), card.querySelector(".progress"), card.dataset.part, showBetter);
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    why = refusal.status === 404 ? "The work was stopped, or the server has been started again." : sentence(refusal.message);
  }
  if (status?.state === "replaced") return status;
  card.hidden = halted.hidden = status?.state === "done";
  halted.firstElementChild.textContent = why;
  byId("go-on").onclick = () => workOut(address);
  if (!card.hidden) answer?.querySelector(".waiting")?.remove();
  else if (status.address) leave(status.address, [...status.news, ...status.warnings]);
  else if (status.news.length + status.warnings.length) notify([...status.news, ...status.warnings]);
  if (card.hidden && address === card.dataset.work) card.dataset.done = "";
  else if (card.hidden && !status.address && !("done" in card.dataset)) return workOut();
  document.dispatchEvent(new Event("worked"));
  return status;
}

document.addEventListener("set", () => {
  answer.classList.add("stale");
  delete byId("work").dataset.done;
  workOut();
});

// After the page's own script, which listens.
addEventListener("DOMContentLoaded", () => byId("work") && !("done" in byId("work").dataset) && workOut());
