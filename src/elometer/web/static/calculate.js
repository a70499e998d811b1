"use strict";
// A calculator's page: sends the form, shows the answer, and saves the answer's sheets.
const example = JSON.parse(document.querySelector("[data-example]").dataset.example);
let latest = null;
let answered = null;
let editsSent = null;

function markStale() {
  answer.classList.toggle("stale", answered !== null);
  for (const button of all("[data-sheet]")) button.disabled = true;
}

form.addEventListener("input", markStale);
form.addEventListener("files", () => {
  if (pasted.value === example.files) pasted.value = "";
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (answer.ariaBusy === "true" && edits === editsSent) return;
  editsSent = edits;
  const values = (latest = formValues());
  answer.ariaBusy = "true";
  try {
    const html = await (await request(form.action, values)).text();
    if (values !== latest) return;
    answered = values;
    clearErrors();
    showAnswer(html);
    if (edits !== editsSent) markStale();
    bringIntoView(answer);
  } catch (refusal) {
    if (values !== latest) return;
    markStale();
    showErrors(refusal);
  }
  answer.ariaBusy = "false";
});

on("click", "[data-sheet]", async ({ dataset: { sheet } }) => {
  try {
    const href = URL.createObjectURL(await (await request(`${form.action}?sheet=${sheet}`, answered)).blob());
    make("a", { href, download: sheet }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (refusal) {
    showErrors(refusal);
  }
});

on("click", "[data-example]", () => {
  form.reset();
  if (picker) listFiles([]);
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
