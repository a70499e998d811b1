"use strict";
// A calculator's table of controls, which grows and shrinks.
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
