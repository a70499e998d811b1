"use strict";
// What every form does: controls that come and go, files, sending, and errors beside their fields.
const form = document.querySelector("[data-form]");
const inUse = (element) => !element.closest("[data-when][hidden]");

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

// Adds files, each in place of an earlier one of its name, and lets the page decide whether to go on.
function takeFiles(files) {
  if (!files.length) return;
  if (form.elements.way) form.elements.way.value = "files";
  showWhatApplies();
  picker.closest("details")?.setAttribute("open", "");
  const isAgain = (old) => [...files].some((file) => file.name === old.name);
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

// Throws a refusal for what the server would not take.
function formValues() {
  const values = new FormData(form);
  values.delete("way");
  values.delete("files");
  if (picker && inUse(picker)) {
    for (const file of chosen) values.append("files", file);
    if (pasted.value.trim()) values.append("files", new File([pasted.value], "pasted text"));
  }
  const { mostBytes, tooLarge } = document.body.dataset;
  const bytes = [...values.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (bytes > mostBytes) throw new Refusal({ fields: { files: tooLarge } });
  return values;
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
    const textContent = chosen.some((file) => text.startsWith(file.name)) ? text : sentence(text);
    place.append(make("p", { className: "error", id: `error-${number}`, role: "alert", textContent }));
    place.closest("details")?.setAttribute("open", "");
    control?.setAttribute("aria-invalid", "true");
    control?.setAttribute("aria-describedby", `error-${number} ${control.getAttribute("aria-describedby") ?? ""}`);
  });
  form.querySelector("[aria-invalid]")?.focus();
}

// Enter sends the form from any control. In a box of several lines it starts a new one, and Ctrl+Enter sends.
on("keydown", "[data-form] :is(select, textarea)", (control, event) => {
  if (event.key !== "Enter" || event.isComposing || (control.matches("textarea") && !event.ctrlKey && !event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
});

form.addEventListener("change", showWhatApplies);
showWhatApplies();
