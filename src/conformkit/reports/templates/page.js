"use strict";

const filters = document.getElementById("filters");
const cases = [...document.querySelectorAll(".case")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
  marks: element.dataset.marks.split(" "),
}));

function applyFilters() {
  const chosen = new FormData(filters);
  const words = chosen.get("text").toLowerCase().split(/\s+/);
  const group = chosen.get("group");
  const wanted = chosen.getAll("mark");
  let shown = 0;
  for (const { element, text, marks } of cases) {
    const matches =
      (!group || element.dataset.group === group) &&
      (!wanted.length || wanted.some((mark) => marks.includes(mark))) &&
      words.every((word) => text.includes(word));
    element.hidden = !matches;
    shown += matches;
  }
  filters.elements.shown.value = `${shown} of ${cases.length}`;
  document.getElementById("nothing").hidden = shown > 0;
}

if (filters) {
  filters.addEventListener("input", applyFilters);
  filters.addEventListener("submit", (event) => event.preventDefault());
  for (const button of document.querySelectorAll("[data-pick]")) {
    button.addEventListener("click", () => {
      filters.elements.group.value = button.dataset.pick;
      applyFilters();
      filters.parentElement.scrollIntoView();
    });
  }
  applyFilters();
}
