"use strict";
// The page of all that is kept: removing, importing, and each player's options.
on("click", "[data-delete]", async ({ dataset }) => {
  if (confirm(dataset.ask)) await ask(dataset.delete, undefined, "DELETE").then(({ warnings }) => leave("/kept", ["Removed.", ...warnings]), complain);
});
document.addEventListener("set", () => notify(["Saved."]));
on("click", "#import", () => byId("import-file").click());
on("change", "#import-file", async (input) => {
  try {
    const { players, tries, warnings } = await ask("/api/v1/import", formOf({ file: input.files[0] }));
    leave("/kept", [`Imported ${plural(players.length, "player")}, with ${plural(tries, "new practice move")}.`, ...warnings]);
  } catch (refusal) {
    complain(refusal);
  }
  input.value = "";
});
