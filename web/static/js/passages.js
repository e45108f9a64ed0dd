// Puts the copy controls beside whichever passage is pointed at, tapped or linked to.

const tools = document.getElementById("ui-passage-tools");
const [link, reply] = tools.children;
const [page, replyPage] = [link.dataset.copyLink, new URL(reply.href)];

function offer(element) {
  const block = element?.closest(".prose [id]");
  if (!block || block.closest(".preview")) return;
  link.dataset.copyLink = `${page}#${block.id}`;
  const url = new URL(replyPage);
  url.searchParams.set("target", `${replyPage.searchParams.get("target")}#${block.id}`);
  reply.href = url;
  tools.style.top = `${block.getBoundingClientRect().top + scrollY}px`;
  tools.style.left = `${block.closest(".prose").getBoundingClientRect().right + scrollX}px`;
  tools.hidden = false;
}

const offerTarget = () => offer(document.getElementById(location.hash.slice(1)));

document.addEventListener("pointerover", (event) => offer(event.target));
addEventListener("hashchange", offerTarget);
addEventListener("resize", () => (tools.hidden = true));
offerTarget();
