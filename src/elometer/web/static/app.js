"use strict";
// What every page does: asking the server, notices, and showing an answer.
const answer = byId("answer");
const sentence = (text) => (/^\S*[.:]\w/.test(text) ? text : text[0].toUpperCase() + text.slice(1)); // a file's name stays

// What the tab remembers. A browser may refuse storage, or have too little.
function keep(key, value) {
  try {
    sessionStorage.removeItem(key);
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

function kept(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

// A failure as the server words one.
class Refusal extends Error {
  constructor({ error, fields = {} }, status = null) {
    super(error);
    this.fields = fields;
    this.status = status;
  }
}

// The reply if all went well. A request with values is a POST.
async function request(address, values, method = values && "POST") {
  const reply = await fetch(address, { method, body: values }).catch(async () => {
    for (const file of [...(values?.values() ?? [])].filter((value) => value instanceof File && value.name)) {
      await file.slice(0, 1).arrayBuffer().catch(() => {
        throw new Refusal({ error: `“${file.name}” is a folder, or has changed since it was chosen; choose the file again` });
      });
    }
    throw new Refusal({ error: "the server does not answer; is “elometer serve” still running?" });
  });
  if (reply.ok) return reply;
  const fault = { error: "a fault in elometer stopped the work; its terminal has the details" };
  throw new Refusal(await reply.json().catch(() => fault), reply.status);
}

const ask = async (...how) => (await request(...how)).json();

function formOf(values) {
  const form = new FormData();
  for (const [name, value] of Object.entries(values)) form.append(name, value);
  return form;
}

// It stays until it is closed, or the next ones come.
function notify(texts, kind = "") {
  const notices = texts.map((text) => {
    const close = make("button", { className: "remove", ariaLabel: "Close the message", onclick: () => close.parentElement.remove() }, "×");
    return make("p", { className: kind }, make("span", {}, sentence(text)), close);
  });
  byId("notices").replaceChildren(...notices);
}

function complain(refusal) {
  if (!(refusal instanceof Refusal)) throw refusal;
  notify([refusal.message], "bad");
}

// Goes to a page, which then shows the news.
function leave(address, news = []) {
  keep("news", news);
  if (address === location.pathname + location.search) location.reload();
  else location.assign(address);
}

// `html` is the server's, in which all that users wrote is escaped.
function showAnswer(html) {
  answer.innerHTML = html;
  answer.classList.remove("stale");
  byId("spoken").textContent = all("[data-say]", answer).map((part) => part.textContent).join(" ");
}

// An option of something kept takes effect at once, with the event `set`; or else the control goes back.
on("change", "[data-option]", async (control) => {
  const { subject } = control.closest("[data-subject]").dataset, { option } = control.dataset, { value } = control;
  if (!control.checkValidity()) return; // a date whose year is still being typed
  if (await request(`/kept/${subject}/options/${option}`, formOf({ [option]: value })).catch(complain)) {
    control.dataset.kept = value;
    document.dispatchEvent(new Event("set"));
  } else {
    control.value = control.dataset.kept;
  }
});
on("click", "[data-leave]:not([aria-current])", (_, event) => event.ctrlKey || event.metaKey || (answer ?? byId("puzzle"))?.classList.add("leaving"));
addEventListener("pageshow", () => document.querySelector(".leaving")?.classList.remove("leaving"));

{
  // The token has gone into a cookie, and is kept out of the history and of copied addresses.
  const here = new URL(location);
  here.searchParams.delete("token");
  history.replaceState(null, "", (document.body.dataset.address || here.pathname) + here.search + here.hash);
  notify(kept("news") ?? []);
  keep("news", null);
  for (const chip of all(".chips [aria-current]")) chip.parentElement.scrollLeft = chip.offsetLeft - 40;
}
