// "/" goes to the search box. Escape, or moving elsewhere, closes a pop-up.

const query = document.getElementById("ui-query");
document.getElementById("ui-shortcut").hidden = false;

const openPopups = () => document.querySelectorAll("details[data-popup][open]");

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && !event.target.closest("input, textarea, select, [contenteditable]")) {
    event.preventDefault();
    query.focus();
    query.select();
  } else if (event.key === "Escape") {
    for (const popup of openPopups()) {
      popup.open = false;
      popup.querySelector("summary").focus();
    }
  }
});

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => {
    for (const popup of openPopups()) popup.open = popup.contains(event.target);
  });
}
