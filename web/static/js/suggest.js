// Turns the search box into an ARIA combobox that suggests pages.

const PAUSE_MS = 120;

const query = document.getElementById("ui-query");
const list = document.getElementById("ui-suggestions");
let active = -1; // -1 is the typed text itself
let timer;
let pending;

query.setAttribute("role", "combobox");
query.setAttribute("aria-autocomplete", "list");
query.setAttribute("aria-controls", list.id);
show([]);

function show(suggestions) {
  list.replaceChildren(...suggestions.map(makeOption));
  list.hidden = suggestions.length === 0;
  query.setAttribute("aria-expanded", String(!list.hidden));
  activate(-1);
}

function makeOption({ text, url }, index) {
  const option = document.createElement("li");
  option.id = `${list.id}-${index}`;
  option.setAttribute("role", "option");
  option.textContent = text;
  option.addEventListener("click", () => {
    close();
    location.assign(query.dataset.suggest.replace(/\/api\/v1\/suggest$/, "") + url); // under the site's path prefix
  });
  return option;
}

function activate(index) {
  active = index;
  [...list.children].forEach((option, at) => option.setAttribute("aria-selected", String(at === index)));
  if (index < 0) query.removeAttribute("aria-activedescendant");
  else query.setAttribute("aria-activedescendant", list.children[index].id);
}

function cancel() {
  clearTimeout(timer);
  pending?.abort();
}

function close() {
  cancel();
  show([]);
}

async function load() {
  pending = new AbortController();
  const address = `${query.dataset.suggest}?${new URLSearchParams({ q: query.value })}`;
  try {
    const response = await fetch(address, { signal: pending.signal });
    show(response.ok ? (await response.json()).suggestions : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]); // searching still works without suggestions
  }
}

function schedule() {
  cancel();
  activate(-1);
  if (query.value.trim()) timer = setTimeout(load, PAUSE_MS);
  else show([]);
}

// While an input method composes, the text is unfinished, and the arrows and Enter belong to its candidate list.
query.addEventListener("compositionstart", close);
query.addEventListener("compositionend", schedule);
query.addEventListener("input", (event) => {
  if (!event.isComposing) schedule();
});

query.addEventListener("keydown", (event) => {
  // Safari ends the composition before it sends the confirming Enter, which only code 229 gives away.
  if (event.isComposing || event.keyCode === 229) return;
  if (list.hidden) {
    if (event.key === "ArrowDown") schedule();
    return;
  }
  const last = list.children.length - 1;
  if (event.key === "ArrowDown") activate(active === last ? -1 : active + 1);
  else if (event.key === "ArrowUp") activate(active === -1 ? last : active - 1);
  else if (event.key === "Enter" && active >= 0) list.children[active].click();
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});

query.addEventListener("blur", close);
list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would come before the click
