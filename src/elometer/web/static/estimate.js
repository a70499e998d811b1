"use strict";
// The main page: starts a job, and follows it until it ends. The address and the tab hold its id, to find it again.
const STAGES = {
  sending: "Sending the games",
  fetching: "Downloading the games",
  reading: "Reading the games",
  instant: "Judging the moves",
  waiting: "Waiting for another job",
  engine: "The engine is checking the moves",
  report: "Preparing the report",
};
const [work, progress, bar] = ["work", "progress", "bar"].map((id) => document.getElementById(id));
let current = null; // what is being followed: { values, edits, id, cancelled }

const cancelJob = (id) => request(`${form.action}/${id}/cancel`, new FormData());

function remember(id) {
  keep("job", id);
  history.replaceState(null, "", id ? `/?job=${id}` : "/");
}

function showProgress({ state, stage, done, total, warnings }) {
  if (state !== "running" && progress.contains(document.activeElement)) document.getElementById("main").focus();
  progress.hidden = state !== "running";
  document.getElementById("stage").textContent = STAGES[stage] ?? "";
  document.getElementById("count").textContent = total ? `${done} of ${total}` : done || "";
  document.getElementById("delay").textContent = stage === "fetching" ? warnings.at(-1) ?? "" : "";
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
  work.hidden = progress.hidden && !answer.children.length;
}

async function follow(job) {
  let shown = "running null";
  while (job === current) {
    const status = await (await request(`${form.action}/${job.id}`)).json();
    const news = `${status.state} ${status.method}`;
    const html = news === shown ? null : await (await request(`/jobs/${job.id}`)).text();
    if (job !== current) return;
    const isFirst = html !== null && !answer.children.length;
    if (html !== null) showAnswer(html);
    shown = news;
    showProgress(status);
    if (isFirst) bringIntoView(work);
    if (status.state === "failed") throw new Refusal(status);
    if (status.state !== "running") {
      if (!job.values) for (const part of all("[data-needs-games], [data-lacks-games]")) part.hidden = !part.hidden;
      if (status.state === "choose-player") remember(null);
      if (status.state !== "done") answer.querySelector("input, button")?.focus();
      return;
    }
    await new Promise((resolve) => setTimeout(resolve, status.method ? 300 : 80));
  }
}

async function run(job) {
  const before = current;
  current = job;
  clearErrors();
  showAnswer("");
  showProgress({ state: "running", stage: job.id ? "reading" : "sending" });
  bringIntoView(work);
  try {
    if (before?.id) await cancelJob(before.id).catch(() => {});
    job.id ??= (await (await request(form.action, job.values)).json()).id;
    if (job !== current || job.cancelled) await cancelJob(job.id);
    if (job === current) remember(job.id);
    await follow(job);
  } catch (refusal) {
    if (job !== current) return;
    remember(null);
    showProgress({ state: "failed" });
    if (!job.mayBeGone || refusal.status !== 404) showErrors(refusal);
  }
}

// A bare name is on the chosen site; `lichess:NAME` and a profile's address name their own.
const accountOf = (text) => (/[:/]/.test(text) ? text : `${form.elements.way.value}:${text}`);

function again(name, value) {
  current.values.set(name, value);
  run({ values: current.values, edits: current.edits });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!progress.hidden && current.edits === edits) return;
  const values = formValues();
  const name = values.get("account")?.trim();
  if (name === "") return showErrors(new Refusal({ fields: { account: "type your name on the site" } }));
  if (!name && !values.has("files")) return showErrors(new Refusal({ fields: { files: "choose, drop or paste some games" } }));
  if (name) values.set("account", accountOf(name));
  run({ values, edits });
});
form.addEventListener("files", () => form.requestSubmit());

// Games, or a profile's address, pasted anywhere on the page are enough to start. Games add to those given.
document.addEventListener("paste", (event) => {
  if (event.target.matches?.("input:not([type=radio])")) return;
  const { files } = event.clipboardData;
  const text = event.clipboardData.getData("text");
  if (files.length) {
    event.preventDefault();
    takeFiles(files);
  } else if (text.trim() && (event.target !== pasted || !pasted.value)) {
    event.preventDefault();
    const site = text.trim().match(/^(?:https?:\/\/)?(?:www\.)?(lichess|chess\.?com)(?:\.org\/|[/:])\S+$/i)?.[1];
    form.elements.way.value = site?.toLowerCase().replace(".", "") ?? "files";
    if (site) form.elements.account.value = text.trim();
    else pasted.value = `${pasted.value}\n\n${text}`.trimStart();
    showWhatApplies();
    edited();
    form.requestSubmit();
  }
});

on("click", "[data-player]", (button) => again("player", button.dataset.player));
on("click", "[data-again]", (button) => again("method", button.dataset.again));
on("click", "#cancel", () => {
  current.cancelled = true;
  if (current.id) cancelJob(current.id).catch(showErrors);
});

const linked = new URLSearchParams(location.search).get("job");
const resumed = linked ?? kept("job");
if (/^[\w-]+$/.test(resumed ?? "")) run({ id: resumed, mayBeGone: !linked });
