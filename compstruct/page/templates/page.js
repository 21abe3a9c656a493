// A section: the reader picks a pattern in the list or a box in the map, and the viewer shows it in the source.
//
// A viewer has label(pattern), which gives an element, words(pattern) to search in, size(pattern),
// where(span) and show(state).

const STEPS = { n: 1, p: -1 };
const CHOICES = 500; // copies in the menu at a time
const RELATIVES = 12; // longer patterns that are named
let active = null; // the keys' actions, in the section that was last used

async function explore(section) {
  const [sheet, status, about, menu, release] = parts(section, ".viewer", ".status", ".about", ".copies", ".release");
  const facts = await unzip(sheet.dataset.facts).json(), { patterns } = facts, hint = status.textContent;
  const viewer = await (facts.shape ? imageViewer : sequenceViewer)(section, facts, goTo);
  const list = patternList(section, patterns, viewer, pickPattern), map = scaleMap(section, facts, pickBox);
  let pattern = null, box = null, copies = [], current = 0, block = null, origin = null;

  function chips(title, members, more = "") {
    const chip = (own) => {
      if (typeof own === "string") return element("bdi", "symbols literal", own);
      return button("chip", () => (pickPattern(patterns[own]), status.focus()), viewer.label(patterns[own]));
    };
    return members.length ? element("div", "chips", element("span", "aside", title), ...members.map(chip), more) : "";
  }

  function describePattern() {
    const index = patterns.indexOf(pattern), holders = [...patterns.keys()].filter((i) => patterns[i].body?.includes(index));
    const said = [counted(pattern.count, "copy", "copies"), viewer.size(pattern)];
    if (pattern.saved === null) said[0] += " within the joins that pay for it";
    else said.push(`saves ${number(Math.round(pattern.saved))} bits${pattern.code ? " a copy" : ""}`, `scale ${number(pattern.scale)}`);
    if (copies.length < pattern.count) said.push(`to stay small, the page holds the first ${number(copies.length)} copies`);
    status.replaceChildren(element("strong", "", viewer.label(pattern)), element("span", "aside", said.join(" · ")));
    about.replaceChildren(
      pattern.code ? Object.assign(element("pre", "symbols code", pattern.code), { tabIndex: 0 }) : "",
      chips("made of", pattern.body ?? []),
      chips("part of", holders.slice(0, RELATIVES), holders.length > RELATIVES ? element("span", "aside", `and ${number(holders.length - RELATIVES)} more`) : ""),
    );
  }

  function describeBox() {
    const said = [box.span ? viewer.where(box.span).replace(/^[lp]/, (first) => first.toUpperCase()) : "The whole collection"];
    if (!facts.scales) said.push(`this window scores ${box.score}.`);
    else said.push(`${number(box.bits)} new bits at the scale of ${counted(facts.scales[box.level], facts.unit)}.`);
    if (box.bySeed?.length > 1) said[1] += ` Its bits under each seed are ${box.bySeed.map(number).join("; ")}.`;
    if (box.patterns?.length) said[1] += ` The list now has its ${counted(box.patterns.length, "pattern")}.`;
    if (box.isPartial && patterns.length) said[1] += " To stay small, the page holds only the patterns of the darker joins.";
    status.textContent = said.join(": ");
  }

  function fillMenu() {
    block = Math.floor(current / CHOICES);
    const option = (copy, k) => {
      const i = block * CHOICES + k, turn = pattern.orientations?.[i], wrong = pattern.mismatches?.[i];
      const how = !turn ? "" : [3, 5, 6].includes(turn) ? ", turned" : ", mirrored";
      return new Option(`${number(i + 1)} of ${number(pattern.count)}: ${viewer.where(copy)}${how}${wrong ? `, ${counted(wrong, "pixel")} wrong` : ""}`, i);
    };
    menu.replaceChildren(...copies.slice(block * CHOICES, (block + 1) * CHOICES).map(option));
  }

  function goTo(i) {
    current = i;
    if (pattern && block !== Math.floor(current / CHOICES)) fillMenu();
    menu.value = current;
    viewer.show({ pattern, copies, current, stretch: box?.span });
  }

  // With a box picked, the first copy shown is the nearest to it.
  function pickPattern(own) {
    [pattern, copies, block] = [own, own ? copiesOf(own) : [], null];
    if (!sheet.contains(document.activeElement)) origin = document.activeElement;
    section.classList.toggle("picked", Boolean(pattern || box));
    section.classList.toggle("has-pattern", Boolean(pattern));
    list.mark(pattern);
    about.replaceChildren();
    if (pattern) describePattern();
    else if (box) describeBox();
    else status.textContent = hint;
    fit();
    const axes = [...(box?.span ?? []).keys()].slice(0, box?.span?.length / 2);
    const away = (i) => Math.hypot(...axes.map((k) => Math.max(box.span[k] - copies[i][k], copies[i][k + axes.length] - box.span[k + axes.length], 0)));
    goTo(leastBy([...copies.keys()], away) ?? 0);
    uncover();
  }

  function pickBox(own) {
    box = own ?? null;
    map.mark(box);
    list.narrow(box);
    pickPattern(null);
  }

  function letGo() {
    if (sheet.contains(document.activeElement)) origin?.focus();
    pickBox(null);
  }

  function step(by) {
    if (pattern) goTo((current + by + copies.length) % copies.length);
    else map.step(by);
  }

  // On a narrow screen the viewer rises over the page's foot, so what has the focus moves out from under it.
  function uncover() {
    const focused = document.activeElement;
    if (getComputedStyle(sheet).bottom !== "0px" || !focused.closest(".panels")) return;
    const { bottom } = (focused.querySelector(".spot.lit") ?? focused).getBoundingClientRect();
    scrollBy(0, Math.max(bottom + 8 - (innerHeight - sheet.offsetHeight), 0));
    (focused.querySelector(".spot.lit") ?? focused).scrollIntoView({ block: "nearest" });
  }

  // Until it sticks, the viewer would run past the window's edge, and take what is lit with it.
  function fit() {
    sheet.style.setProperty("--room", `${Math.max(innerHeight - sheet.getBoundingClientRect().top - 12, 480)}px`);
  }

  for (const own of section.querySelectorAll("[data-step]")) own.addEventListener("click", () => step(Number(own.dataset.step)));
  section.querySelector(".end")?.addEventListener("click", viewer.showEnd);
  menu.addEventListener("change", () => goTo(Number(menu.value)));
  release.addEventListener("click", letGo);
  section.addEventListener("keyup", (event) => event.key === "Tab" && uncover());
  for (const kind of ["focusin", "pointerdown"]) section.addEventListener(kind, () => (active = { step, letGo }));
  for (const kind of ["scroll", "resize"]) addEventListener(kind, fit, { passive: true });
  if (section.id === "section-1") active ??= { step, letGo };
  fit();
  section.classList.add("ready");
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") active?.letGo();
  if (!(event.key in STEPS && isPlain(event)) || event.target.matches("input")) return;
  event.preventDefault();
  active?.step(STEPS[event.key]);
});
document.querySelectorAll(".explorer").forEach(explore);
