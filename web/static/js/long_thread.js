// A link names a reply but not its page, which votes and deletions can change. The server never sees the anchor,
// so if it is not on this page, ask again with it.

function findAnchor() {
  const anchor = new URLSearchParams(`at=${location.hash.slice(1)}`).get("at");
  const url = new URL(location);
  const wasAsked = url.searchParams.get("at") === anchor && !url.searchParams.has("page");
  if (!anchor || wasAsked || document.getElementById(anchor)) return;
  url.searchParams.delete("page");
  url.searchParams.set("at", anchor);
  location.replace(url);
}

addEventListener("hashchange", findAnchor);
findAnchor();
