// The desk's keys. Each presses a control that is on the page anyway.

const desk = document.getElementById("ui-desk");
const candidates = [...desk.querySelectorAll(".candidate")];
const { ticket, q: text } = desk.elements;
let wanted; // the link button that waits for a ticket's ID

desk.querySelector(".keys").hidden = false;
(candidates.find((one) => "chosen" in one.dataset) ?? candidates[0])?.focus();

desk.addEventListener("submit", (event) => {
  if (event.submitter?.name !== "link" || ticket.value.trim()) return;
  event.preventDefault();
  wanted = event.submitter;
  ticket.focus();
});

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
  const modified = event.ctrlKey || event.metaKey;
  const current = event.target.closest(".candidate");
  const move = (step) => () => (current ? candidates[candidates.indexOf(current) + step] : candidates[0])?.focus();
  const press = (selector) => () => current?.querySelector(selector)?.click();
  let act;
  if (event.key === "Enter" && desk.contains(event.target)) {
    if (modified) act = () => desk.requestSubmit();
    else if (wanted && event.target === ticket) act = () => wanted.click();
  } else if (event.key === "Escape") {
    act = move(0);
  } else if (!modified && !event.target.closest("input, textarea, select")) {
    act = {
      j: move(1),
      k: move(-1),
      l: press("[name=link]"),
      u: press("[name=unlink]"),
      r: press("[data-reply]"),
      c: () => current?.querySelector("[data-reply]").dispatchEvent(new Event("copy-reply", { bubbles: true })),
      n: () => location.assign(desk.action),
    }[event.key.toLowerCase()];
  }
  if (!act) return;
  event.preventDefault();
  act();
});

text.addEventListener("input", () => (wanted = undefined));
