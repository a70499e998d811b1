"use strict";
// A calculator's page: sends the form, shows the answer, and saves the answer's sheets.
const example = JSON.parse(document.querySelector("[data-example]").dataset.example);
const typedControls = () => all("input:not([type=file]), select, textarea", form);
const stateOf = (control) => (["radio", "checkbox"].includes(control.type) ? "checked" : "value");
const sharedRating = location.pathname.startsWith("/plan/") && form.elements.rating;
let latest = null; // the values that were sent last
let answered = null; // { html, values, edits }, of the answer on the screen
let ownInput = null; // what the example has taken the place of

const typed = () => ({ rows: rowsOf(form).length, values: typedControls().map((control) => [control.name, control[stateOf(control)]]) });

function restore({ rows, values = [] }) {
  for (const table of all("[data-rows]")) {
    for (const row of rowsOf(table)) row.remove();
    while (rowsOf(table).length < (rows ?? table.dataset.rows)) addRow(table);
  }
  typedControls().forEach((control, index) => {
    const [name, value] = values[index] ?? [];
    if (name !== control.name || value === control[stateOf(control)]) return;
    control[stateOf(control)] = value;
    control.closest("details")?.setAttribute("open", "");
  });
  showWhatApplies();
}

function show(found) {
  answered = found;
  showAnswer(found.html);
  drawCharts(answer);
  markStale();
}

// The sheets are made from the values again, so they need those too.
function markStale() {
  const isStale = answered !== null && answered.edits !== edits;
  answer.classList.toggle("stale", isStale);
  for (const button of all("[data-sheet]")) button.disabled = isStale || !answered.values;
}

form.addEventListener("input", markStale);
form.addEventListener("files", () => {
  if (pasted.value === example.files) pasted.value = "";
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (answer.ariaBusy === "true" && latest.edits === edits) return;
  const sent = (latest = { edits });
  answer.ariaBusy = "true";
  try {
    sent.values = formValues();
    sent.html = await (await request(form.action, sent.values)).text();
    if (sent !== latest) return;
    clearErrors();
    show(sent);
    const { top } = answer.getBoundingClientRect();
    if (top < 0 || top > innerHeight * 0.6) answer.scrollIntoView(); // on a narrow screen it is below the form
  } catch (refusal) {
    if (sent !== latest) return;
    showErrors(refusal);
  }
  answer.ariaBusy = "false";
});

on("click", "[data-sheet]", async ({ dataset: { sheet } }) => {
  try {
    save(sheet, await (await request(`${form.action}?sheet=${sheet}`, answered.values)).blob());
  } catch (refusal) {
    showErrors(refusal);
  }
});

function offerBack(input) {
  ownInput = input;
  byId("put-back").hidden = !input;
}

on("click", "[data-example]", () => {
  const own = { ...typed(), files: chosen };
  form.reset();
  if (picker) listFiles([]);
  if (own.files.length || JSON.stringify(own.values) !== JSON.stringify(typed().values)) offerBack(own);
  for (const [name, value] of Object.entries(example)) {
    if (Array.isArray(value)) {
      const table = form.querySelector(".rows");
      while (rowsOf(table).length < value.length) addRow(table);
      value.forEach((cell, index) => (rowsOf(table)[index].querySelector(`[name=${name}]`).value = cell));
    } else {
      (name === "files" ? pasted : form.elements[name]).value = value;
    }
  }
  showWhatApplies();
  edited();
  form.querySelector(".primary").focus({ preventScroll: true });
  form.requestSubmit();
});

on("click", "#put-back", () => {
  restore(ownInput);
  if (picker) listFiles(ownInput.files ?? []);
  offerBack(null);
  edited();
  form.querySelector(".primary").focus();
});

// What was typed, and its answer, outlast a reload, Back and a visit to another page. Plan's pages share their rating.
addEventListener("pagehide", () => {
  const hadFiles = all("[type=file]", form).some((input) => input.files.length) || chosen.length > 0;
  keep(location.pathname, { ...typed(), own: ownInput && { ...ownInput, files: [] } });
  keep(`${location.pathname} answer`, answered && { html: answered.html, isStale: answered.edits !== edits, hadFiles: hadFiles || !answered.values });
  if (sharedRating) keep("rating", sharedRating.value);
});

{
  const before = kept(location.pathname) ?? {}, shown = kept(`${location.pathname} answer`);
  restore(before);
  offerBack(before.own);
  if (shown) show({ html: shown.html, values: !shown.hadFiles && formValues(), edits: shown.isStale ? -1 : edits });
  if (sharedRating && sharedRating.value !== (kept("rating") ?? "")) {
    sharedRating.value = kept("rating") ?? "";
    edited();
  }
}
