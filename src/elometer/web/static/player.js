"use strict";
// A player's page: the report, and the bar above it.
const player = document.querySelector("[data-subject]").dataset.subject;

async function showBar() {
  byId("download").hidden = !byId("method");
  const { due } = await ask(`/api/v1/practice?player=${player}`);
  byId("due").hidden = !due.length;
  plural(due.length, "position").split(/(?= )/).forEach((word, at) => (all("span", byId("due"))[at].textContent = word));
}

function start() {
  startReport();
  showBar().catch(complain);
}

on("click", "#fetch", () => workOut(`/players/${player}/fetch`));
document.addEventListener("answered", start);
start();
