// Marks the section being read in the contents list, and lets the keyboard scroll wide tables and code.

const READING_LINE = 0.3; // of the window's height; a linked passage lands just above it

const sections = [...document.querySelectorAll(".contents a")]
  .map((link) => ({ link, heading: document.getElementById(link.getAttribute("href").slice(1)) }))
  .filter(({ heading }) => heading);
let current;

function markSection() {
  const reached = sections.findLast(({ heading }) => heading.getBoundingClientRect().top < innerHeight * READING_LINE);
  if (reached === current) return;
  current?.link.removeAttribute("aria-current");
  current = reached;
  if (!current) return;
  current.link.setAttribute("aria-current", "location");
  // Not scrollIntoView, which would move the page too.
  const panel = current.link.closest(".contents");
  panel.scrollTop = current.link.offsetTop - panel.clientHeight / 2;
}

addEventListener("scroll", markSection, { passive: true });
markSection();

const blocks = [...document.querySelectorAll(".prose pre, .table-scroll")];
for (const block of blocks.filter((block) => block.scrollWidth > block.clientWidth)) block.tabIndex = 0;
