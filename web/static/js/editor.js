// The Markdown editor: preview, code fences, pasted and dropped files, likely answers and suggested tags.

const PAUSE_MS = 250;
const editor = document.querySelector(".editor");
const area = editor.querySelector("textarea");
const form = area.form;
const [preview, problem, picker] = [".preview", ".editor-problem", "[type=file]"].map((part) => editor.querySelector(part));

async function post(url, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  const headers = { "X-CSRFToken": form.elements.csrf_token.value };
  const response = await fetch(url, { method: "POST", body, headers, redirect: "manual" }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  throw new Error(response?.status === 422 ? reply.message : editor.dataset.failed);
}

async function reporting(work) {
  problem.textContent = "";
  await work().catch((error) => (problem.textContent = error.message));
}

function insert(text) {
  area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
  area.dispatchEvent(new Event("input", { bubbles: true }));
}

function upload(files) {
  reporting(async () => {
    editor.ariaBusy = "true";
    try {
      for (const file of files) insert(`\n${(await post(editor.dataset.upload, { file })).markdown}\n`);
    } finally {
      editor.ariaBusy = "false";
    }
  });
}

function onClick(selector, act) {
  const button = editor.querySelector(selector);
  button.hidden = false;
  button.addEventListener("click", () => act(button));
}

onClick("[data-attach]", () => picker.click());
onClick("[data-code]", () => {
  insert(`\n\`\`\`\n${area.value.slice(area.selectionStart, area.selectionEnd)}\n\`\`\`\n`);
  area.focus();
  area.selectionEnd -= "\n```\n".length;
});
onClick("[data-toggle]", (button) =>
  reporting(async () => {
    const showing = preview.hidden;
    // The server sanitises this, exactly as it will the post.
    if (showing) preview.innerHTML = (await post(editor.dataset.preview, { body: area.value })).html;
    [preview.hidden, area.hidden, button.ariaPressed] = [!showing, showing, String(showing)];
  }),
);

picker.addEventListener("change", () => {
  upload([...picker.files]);
  picker.value = "";
});
for (const type of ["paste", "drop"]) {
  area.addEventListener(type, (event) => {
    const data = event.clipboardData ?? event.dataTransfer;
    // Office programs copy a picture of the text along with it.
    if (!data.files.length || (data.types.includes("text/html") && data.getData("text/plain"))) return;
    event.preventDefault();
    upload([...data.files]);
  });
}
area.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
});

function offerTags(tags) {
  const [box, field] = [document.getElementById("ui-suggested-tags"), form.elements.tags];
  const chosen = () => field.value.split(/[,，、;；]/).map((tag) => tag.trim()).filter(Boolean);
  const buttons = tags.filter((tag) => !chosen().includes(tag)).map((tag) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "tag", textContent: tag });
    button.addEventListener("click", () => {
      field.value = [...chosen(), tag].join(", ");
      field.dispatchEvent(new Event("input", { bubbles: true }));
      button.remove();
    });
    return button;
  });
  box.replaceChildren(box.firstElementChild, ...buttons);
  box.hidden = !buttons.length;
}

if (form.dataset.hints) {
  let timer, latest;
  const fetchHints = async () => {
    const title = form.elements.title.value.trim();
    const request = (latest = post(form.dataset.hints, { title, body: area.value.slice(0, 2000) }).catch(() => null));
    const hints = await request;
    if (!hints || request !== latest) return;
    document.getElementById("ui-likely").innerHTML = hints.html;
    offerTags(hints.tags);
  };
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(fetchHints, PAUSE_MS);
  };
  form.elements.title.addEventListener("input", soon);
  area.addEventListener("change", soon);
  form.addEventListener("restored", soon);
  if (form.elements.title.value) soon();
}
