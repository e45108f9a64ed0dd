// Copying links and ready replies, and telling staff that an answer did not help.

const toast = document.getElementById("ui-toast");
let fading;

function say(words) {
  (document.querySelector("dialog[open]") ?? document.body).append(toast); // a dialog hides all behind it
  toast.textContent = words;
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), 2500);
}

// On plain HTTP, browsers offer no clipboard API.
function copyByCommand(flavours) {
  const fill = (event) => {
    for (const [type, text] of Object.entries(flavours)) event.clipboardData.setData(type, text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return done;
}

async function copy(text, html) {
  const flavours = html ? { "text/plain": text, "text/html": html } : { "text/plain": text };
  const blobs = Object.entries(flavours).map(([type, data]) => [type, new Blob([data], { type })]);
  let done = true;
  try {
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
  } catch {
    done = copyByCommand(flavours);
  }
  say(done ? toast.dataset.copied : toast.dataset.failed);
}

// Without KB_BASE_URL the server knows only a link's path.
const whole = (link) => new URL(link, location.href).href;

function copyReply(panel, form) {
  if (!panel.dataset.replyJson) return say(panel.querySelector("[role=alert]").textContent.trim());
  const reply = JSON.parse(panel.dataset.replyJson);
  const link = reply.link.startsWith("/") ? location.origin + document.body.dataset.root + reply.link : reply.link;
  const text = (name) => reply[name].replaceAll(reply.link, link);
  return form === "html" ? copy(text("text"), text("html")) : copy(text(form));
}

// A version that was typed but not yet sent must count.
function copyCurrentReply(panel, form) {
  const options = panel.querySelector("[data-reply-options]");
  const { version } = options.elements;
  if (version.value === version.defaultValue) return copyReply(panel, form);
  return withPanel(`${options.action}?${new URLSearchParams(new FormData(options))}`, (fresh) => {
    show(fresh);
    return copyReply(fresh, form);
  });
}

function enliven(root) {
  for (const button of root.querySelectorAll("[data-copy-link], [data-copy-reply]")) button.hidden = false;
  for (const field of root.querySelectorAll("[data-without-scripts]")) field.hidden = true;
  for (const field of root.querySelectorAll("#ui-reply input[readonly]")) field.value = whole(field.value);
}

async function withPanel(url, use) {
  const page = await fetch(url).then((response) => response.text(), () => "");
  const panel = new DOMParser().parseFromString(page, "text/html").getElementById("ui-reply");
  return panel ? use(panel) : say(toast.dataset.failed);
}

function show(panel) {
  const shown = document.getElementById("ui-reply");
  const focused = shown?.contains(document.activeElement) ? document.activeElement.id : "";
  if (shown) {
    shown.replaceWith(panel);
  } else {
    const dialog = Object.assign(document.createElement("dialog"), { className: "reply-dialog" });
    dialog.ariaLabel = panel.querySelector("h1").textContent;
    dialog.addEventListener("close", () => dialog.remove());
    dialog.append(panel);
    document.body.append(dialog);
    dialog.showModal();
  }
  enliven(panel);
  document.getElementById(focused || "ui-copy-text")?.focus();
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-copy-link], [data-copy-reply], [data-reply]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { copyLink, copyReply: form } = control.dataset;
  if (copyLink) copy(whole(copyLink));
  else if (form) copyCurrentReply(control.closest("#ui-reply"), form);
  else withPanel(control.href, show);
});

// Sent to a reply's link, to copy it without the dialog.
document.addEventListener("copy-reply", (event) => withPanel(event.target.href, (panel) => copyReply(panel, "text")));

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-reply-options] select")) event.target.form.requestSubmit();
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-reply-options], [data-thanks]")) return;
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form));
  if (!form.dataset.thanks) return withPanel(`${form.action}?${fields}`, show);
  fields.set("quietly", "1");
  const response = await fetch(form.action, { method: "POST", body: fields }).catch(() => null);
  if (response?.ok) form.hidden = true;
  say(response?.ok ? form.dataset.thanks : toast.dataset.failed);
});

enliven(document);
