"use strict";

// The address holds the whole view, as in `#text=retry&mark=failed&open=<id>`, so a link, Reload and Back all restore it.

const filters = document.getElementById("filters");
const entries = [...document.querySelectorAll(".case")].map((element) => ({
  element,
  id: element.dataset.id,
  text: [...element.querySelectorAll(".own")].map((own) => own.textContent.toLowerCase()).join("\n"),
  marks: element.dataset.marks.split(" "),
}));
let opened = [];
let typing = false;

function applyFilters() {
  const chosen = new FormData(filters);
  const words = chosen.get("text").toLowerCase().split(/\s+/);
  const group = chosen.get("group");
  const anyOf = chosen.getAll("mark");
  const allOf = chosen.getAll("only");
  let shown = 0;
  for (const { element, text, marks } of entries) {
    const matches =
      (!group || element.dataset.group === group) &&
      (!anyOf.length || anyOf.some((mark) => marks.includes(mark))) &&
      allOf.every((mark) => marks.includes(mark)) &&
      words.every((word) => text.includes(word));
    element.hidden = !matches;
    shown += matches;
  }
  for (const list of document.querySelectorAll("[data-list]")) {
    list.hidden = !list.querySelector(".case:not([hidden])");
  }
  filters.elements.shown.value = `${shown} of ${entries.length}`;
  document.getElementById("nothing").hidden = shown > 0;
}

function record({ replace = false } = {}) {
  const view = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  for (const id of opened) view.append("open", id);
  history[replace ? "replaceState" : "pushState"](null, "", `#${view}`);
}

function restore() {
  const view = new URLSearchParams(location.hash.slice(1));
  for (const control of filters.querySelectorAll("input, select")) {
    if (control.type === "checkbox") control.checked = view.getAll(control.name).includes(control.value);
    else control.value = view.get(control.name) ?? "";
  }
  opened = view.getAll("open");
  typing = false;
  for (const { element, id } of entries) element.open = opened.includes(id);
  applyFilters();
  const latest = entries.find(({ element, id }) => id === opened.at(-1) && !element.hidden);
  if (latest) {
    latest.element.scrollIntoView();
    latest.element.querySelector("summary").focus({ preventScroll: true });
  } else if ([...view.values()].some(Boolean)) {
    filters.parentElement.scrollIntoView();
  }
}

// One search is one step of the history, however many keys it took.
function onFilter(isText) {
  applyFilters();
  record({ replace: isText && typing });
  typing = isText;
}

if (filters) {
  filters.addEventListener("input", (event) => onFilter(event.target.name === "text"));
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.elements.clear.addEventListener("click", () => {
    filters.reset();
    onFilter(false);
  });
  for (const button of document.querySelectorAll("[data-pick]")) {
    button.addEventListener("click", () => {
      filters.elements.group.value = button.dataset.pick;
      onFilter(false);
      filters.parentElement.scrollIntoView();
      filters.elements.group.focus({ preventScroll: true });
    });
  }
  for (const { element, id } of entries) {
    element.addEventListener("toggle", () => {
      if (element.open === opened.includes(id)) return;
      opened = element.open ? [...opened, id] : opened.filter((other) => other !== id);
      typing = false;
      record();
    });
  }
  // The bar wraps as the window narrows, and nothing may be scrolled to beneath it.
  const reserveBar = () => document.documentElement.style.setProperty("--bar", `${filters.offsetHeight}px`);
  new ResizeObserver(reserveBar).observe(filters);
  reserveBar();
  addEventListener("popstate", restore);
  restore();
}
