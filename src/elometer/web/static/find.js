"use strict";
// Searching a list by name: the best match first, whatever the order of the words, the letter case and the accents.
const wordsOf = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

// A whole word beats the start of one, and that a part. Then the name with least else in it wins.
function distance(name, wanted) {
  const words = wordsOf(name);
  const misses = wanted.map((part) => Math.min(...words.map((word) => (word === part ? 0 : word.startsWith(part) ? 1 : word.includes(part) ? 2 : Infinity))));
  return wanted.length && misses.reduce((sum, miss) => sum + miss) + (words[0]?.startsWith(wanted[0]) ? 0 : 0.5) + (words.length > wanted.length ? 0.25 : 0);
}

on("input", "[data-find]", (box) => {
  const wanted = wordsOf(box.value), items = all("[data-named]", box.closest(".card"));
  items.forEach((item, place) => (item.dataset.place ??= place));
  const ranked = items.map((item) => ({ item, far: distance(item.dataset.named, wanted) }));
  for (const { item, far } of ranked.sort((one, other) => one.far - other.far || one.item.dataset.place - other.item.dataset.place)) {
    item.hidden = far === Infinity;
    item.parentElement.append(item);
  }
});
