"use strict";
// A calculator's page: sends the form, shows the answer, and saves the answer's sheets.
let latest = null;
let answered = null;

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const values = (latest = formValues());
  answer.ariaBusy = "true";
  try {
    const html = await (await request(form.action, values)).text();
    if (values !== latest) return;
    answered = values;
    clearErrors();
    showAnswer(html);
    bringIntoView(answer);
  } catch (refusal) {
    if (values !== latest) return;
    answer.classList.toggle("stale", answered !== null);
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

on("click", "[data-example]", (button) => {
  form.reset();
  if (picker) listFiles([]);
  for (const [name, value] of Object.entries(JSON.parse(button.dataset.example))) {
    if (Array.isArray(value)) {
      const table = form.querySelector(".rows");
      while (rowsOf(table).length < value.length) addRow(table);
      value.forEach((cell, index) => (rowsOf(table)[index].querySelector(`[name=${name}]`).value = cell));
    } else {
      (name === "files" ? pasted : form.elements[name]).value = value;
    }
  }
  showWhatApplies();
  form.querySelector(".primary").focus({ preventScroll: true });
  form.requestSubmit();
});
