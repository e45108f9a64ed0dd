// A log pasted into the one-line box would lose its line breaks and end up in an address, so it moves to the log area.

const query = document.getElementById("ui-query");
const log = document.getElementById("ui-log");

query.addEventListener("paste", (event) => {
  const pasted = event.clipboardData.getData("text/plain").trim();
  const whole = query.value.slice(0, query.selectionStart) + pasted + query.value.slice(query.selectionEnd);
  if (!pasted.includes("\n") && whole.length <= Number(query.dataset.longest)) return;
  event.preventDefault();
  log.value = whole;
  document.getElementById("ui-paste").open = true;
  log.focus();
});

for (const area of document.querySelectorAll(".log-form textarea")) {
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) area.form.requestSubmit();
  });
}
