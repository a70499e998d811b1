"use strict";
// The form that takes games in: typed, dropped or pasted anywhere on the page. It changes nothing until they are kept.
const dialog = form.closest("dialog"), whose = form.querySelector(".whose"), sending = form.querySelector(".progress");
const PROFILE = /^(lichess|chess\.?com):\S+$|(lichess\.org\/@|chess\.com\/member)\//i;
const LINK = /^(https?:\/\/\S+|(www\.)?(lichess\.org|chess\.com)\/\S+)$/i;
const GAMES = /^\s*\[\w+\s+"|(^|\s)\d+\s*\.+\s*([NBRQK]?[a-h]?x?[a-h][1-8]|O-O)|^\s*\[?\s*\{\s*"/m;
let editsSent = null;

// Where the form's contents go. A link needs no other field, and a bare name is on the chosen site.
function addressed(values) {
  const name = values.get("account")?.trim(), text = name ?? (chosen.length ? "" : pasted.value.trim()), { accounts } = form.dataset;
  if (accounts && PROFILE.test(text) && !/\s/.test(text)) return [accounts, formOf({ account: text, max: values.get("max") ?? "" })];
  if (accounts && LINK.test(text)) return ["/review", formOf({ link: text })];
  if (name === "") throw new Refusal({ fields: { account: "type the username on that site" } });
  if (!name && !values.has("files")) throw new Refusal({ fields: { files: "choose, drop or paste some games" } });
  if (name) values.set("account", `${form.elements.way.value}:${name}`);
  return [form.action, values];
}

async function send(player) {
  if (dialog && !dialog.open) dialog.showModal();
  if (!sending.hidden && editsSent === edits) return;
  editsSent = edits;
  clearErrors();
  whose.hidden = true;
  try {
    const [address, values] = addressed(formValues());
    if (player) values.set("player", player);
    if (!sending.hidden) sending.querySelector(".stop").click();
    const status = await follow(() => ask(address, values), sending);
    if (status.state === "choose-player") askWhose(status.players);
    if (status.state === "done") leave(status.address, [...status.news, ...status.warnings]);
  } catch (refusal) {
    showErrors(refusal);
  }
}

function askWhose(players) {
  const known = form.action.endsWith("/games") && document.querySelector(".chips [aria-current]").textContent;
  whose.querySelector("h2").textContent = known ? `Which of these is ${known}?` : "Whose games are these?";
  whose.querySelector("p").textContent = known ? "The name is not in these games. For somebody else, close this and choose “Add a player”." : "";
  Object.assign(whose.querySelector("input"), { hidden: players.length <= 8, value: "" });
  const items = players.map(({ name, games }) =>
    make("li", { dataset: { named: name } }, make("button", { type: "button", onclick: () => send(name) }, name, make("small", { className: "quiet" }, plural(games, "game")))),
  );
  whose.querySelector("ul").replaceChildren(...items);
  whose.hidden = false;
  whose.querySelector("input:not([hidden]), button").focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (document.activeElement.matches("[data-find]")) whose.querySelector("li:not([hidden]) button")?.click();
  else send();
});
form.addEventListener("files", () => send());
form.addEventListener("input", ({ target }) => whose.contains(target) || (whose.hidden = true));

// Stray text is no reason to cover an answer with the form.
document.addEventListener("paste", (event) => {
  if (event.target.matches?.("input:not([type=radio])")) return;
  const { files } = event.clipboardData, text = event.clipboardData.getData("text").trim();
  const isGames = [GAMES, LINK, PROFILE].some((pattern) => pattern.test(text));
  if (event.target === pasted && (pasted.value || !isGames) && !files.length) return;
  event.preventDefault();
  if (files.length) return takeFiles(files);
  if (!isGames) return text && notify(["That is neither a game nor a link to one, so nothing was changed."]);
  if (form.elements.way) form.elements.way.value = "files";
  pasted.value = text;
  showWhatApplies();
  listFiles([]);
  send();
});

on("click", "[data-open]", () => dialog.showModal());
on("click", "[data-close]", () => dialog.close());
dialog?.addEventListener("close", () => {
  if (!sending.hidden) sending.querySelector(".stop").click();
  listFiles([]);
  clearErrors();
});
