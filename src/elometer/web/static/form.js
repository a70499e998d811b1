"use strict";
// What every page's form does: controls that come and go, rows, files, sending, and errors beside their fields.
const form = document.querySelector("form");
const answer = document.getElementById("answer");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const inUse = (element) => !element.closest("[data-when][hidden]");

// Calls `act` with the element of this kind in which an event happens.
function on(type, selector, act) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) act(element, event);
  });
}

function showWhatApplies() {
  for (const part of all("[data-when]")) {
    const [name, values] = part.dataset.when.split(":");
    part.hidden = !values.split(" ").includes(form.elements[name].value);
  }
  for (const control of all("input, select, textarea", form)) control.disabled = !inUse(control);
}

// Every change to the form comes as an `input` event, and is counted.
let edits = 0;
const edited = () => form.dispatchEvent(new Event("input"));
form.addEventListener("input", () => edits++);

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

// Rows

const rowsOf = (table) => all(".row:not(.heads)", table);

function numberRows(table) {
  rowsOf(table).forEach((row, index) => {
    row.ariaLabel = `${table.dataset.noun} ${index + 1}`;
    row.querySelector("[data-remove]").ariaLabel = `Remove ${row.ariaLabel}`;
  });
}

function addRow(table) {
  const row = table.querySelector("template").content.firstElementChild.cloneNode(true);
  table.querySelector("[data-add]").before(row);
  numberRows(table);
  return row;
}

on("click", "[data-add]", (button) => {
  addRow(button.parentElement).querySelector("input").focus();
  edited();
});
on("click", "[data-remove]", (button) => {
  const table = button.closest(".rows");
  button.closest(".row").remove();
  numberRows(table);
  table.querySelector("[data-add]").focus();
  edited();
});

// Files

const picker = form.querySelector(".drop [type=file]");
const pasted = form.querySelector("[data-pasted]");
let chosen = [];

function listFiles(files) {
  chosen = files;
  const items = files.map((file) => {
    const item = make("li", { textContent: `${file.name} ` });
    const remove = make("button", { type: "button", className: "remove", textContent: "×", ariaLabel: `Remove ${file.name}` });
    remove.onclick = () => {
      listFiles(chosen.filter((other) => other !== file));
      form.querySelector("[data-choose]").focus();
    };
    item.append(remove);
    return item;
  });
  form.querySelector(".chosen").replaceChildren(...items);
  edited();
}

// Adds files, each in place of an earlier one of its name and size, and lets the page decide whether to go on.
function takeFiles(files) {
  if (!files.length) return;
  if (form.elements.way) form.elements.way.value = "files";
  showWhatApplies();
  picker.closest("details")?.setAttribute("open", "");
  const isAgain = (old) => [...files].some((file) => file.name === old.name && file.size === old.size);
  listFiles([...chosen.filter((old) => !isAgain(old)), ...files]);
  form.dispatchEvent(new Event("files"));
}

if (picker) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files") && !event.target.matches?.("[type=file]");
  on("click", "[data-choose]", () => picker.click());
  picker.addEventListener("change", () => {
    takeFiles(picker.files);
    picker.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") takeFiles(event.dataTransfer.files);
    });
  }
}

// Sending

function formValues() {
  const values = new FormData(form);
  values.delete("way");
  values.delete("files");
  if (picker && inUse(picker)) {
    for (const file of chosen) values.append("files", file);
    if (pasted.value.trim()) values.append("files", new File([pasted.value], "pasted text"));
  }
  return values;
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
async function request(address, values) {
  const files = [...(values?.values() ?? [])].filter((value) => value instanceof File && value.name);
  const { mostBytes, tooLarge } = document.body.dataset;
  if (files.reduce((sum, file) => sum + file.size, 0) > mostBytes) throw new Refusal({ fields: { files: tooLarge } });
  const reply = await fetch(address, values && { method: "POST", body: values }).catch(async () => {
    for (const file of files) {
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

function clearErrors() {
  for (const message of all(".error", form)) message.remove();
  for (const control of all("[aria-invalid]", form)) {
    control.removeAttribute("aria-invalid");
    control.setAttribute("aria-describedby", control.getAttribute("aria-describedby").replace(/error-\d+ ?/g, ""));
  }
}

// `opponent.2` is a cell in the third row. What belongs to no field in sight goes by the button.
function placeOf(key) {
  const [name, row] = key.split(".");
  const part = (own) => all("[data-name]", form).find((part) => part.dataset.name === own && inUse(part));
  const cell = row && all(".row [name]", form).filter((control) => control.name === name)[row];
  if (cell) return [cell.closest(".row"), cell];
  const place = part(name) || (name === "games" && part("files")) || (name === "files" && part("account")) || part("form");
  return [place, place.querySelector("textarea, input:not([hidden]), select")];
}

function showErrors(refusal) {
  if (!(refusal instanceof Refusal)) throw refusal;
  clearErrors();
  const faults = Object.entries(refusal.fields);
  (faults.length ? faults : [["form", refusal.message]]).forEach(([key, text], number) => {
    const [place, control] = placeOf(key);
    const isFileName = /^\S*[.:]\w/.test(text) || chosen.some((file) => text.startsWith(file.name));
    const textContent = isFileName ? text : text[0].toUpperCase() + text.slice(1);
    place.append(make("p", { className: "error", id: `error-${number}`, role: "alert", textContent }));
    place.closest("details")?.setAttribute("open", "");
    control?.setAttribute("aria-invalid", "true");
    control?.setAttribute("aria-describedby", `error-${number} ${control.getAttribute("aria-describedby") ?? ""}`);
  });
  form.querySelector("[aria-invalid]")?.focus();
}

// `html` is the server's, in which all that users wrote is escaped.
function showAnswer(html) {
  answer.innerHTML = html;
  answer.classList.remove("stale");
  drawCharts(answer);
  document.getElementById("spoken").textContent = all("[data-say]", answer).map((part) => part.textContent).join(" ");
}

// On a narrow screen the answer is below the form.
function bringIntoView(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) element.scrollIntoView();
}

on("input", "[data-filter]", (box) => {
  const wanted = box.value.trim().toLowerCase();
  for (const item of all("tbody tr, .players li", box.closest(".card"))) item.hidden = !item.textContent.toLowerCase().includes(wanted);
});

// Enter calculates from any control. Where lines matter it starts a new one, and Ctrl+Enter calculates.
on("keydown", "form select, form textarea", (control, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  const takesLines = control === pasted || ["field", "boards"].includes(control.name);
  if (takesLines && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  form.requestSubmit();
});

// What was typed outlasts a reload, Back and a visit to another page. Plan's pages share their rating.
const typedControls = () => all("input:not([type=file]), select, textarea", form);
const stateOf = (control) => (["radio", "checkbox"].includes(control.type) ? "checked" : "value");
const sharedRating = location.pathname.startsWith("/plan/") && form.elements.rating;

addEventListener("pagehide", () => {
  const values = typedControls().map((control) => [control.name, control[stateOf(control)]]);
  keep(location.pathname, { rows: rowsOf(form).length, values });
  if (sharedRating) keep("rating", sharedRating.value);
});

function restore({ rows, values = [] }) {
  for (const table of all("[data-rows]")) while (rowsOf(table).length < (rows ?? table.dataset.rows)) addRow(table);
  typedControls().forEach((control, index) => {
    const [name, value] = values[index] ?? [];
    if (name !== control.name || value === control[stateOf(control)]) return;
    control[stateOf(control)] = value;
    control.closest("details")?.setAttribute("open", "");
  });
  if (sharedRating) sharedRating.value = kept("rating") ?? "";
}

form.addEventListener("change", showWhatApplies);
restore(kept(location.pathname) ?? {});
showWhatApplies();
