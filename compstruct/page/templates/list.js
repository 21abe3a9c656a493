// The list of patterns, which can be ordered, searched, and narrowed to a box of the map.

const ROWS = 100; // added at a time, as the reader scrolls

function patternList(section, patterns, viewer, pick) {
  const [frame, body, search, tally] = parts(section, ".patterns .scrolls", ".patterns tbody", ".search", ".tally");
  if (!frame) return { narrow() {}, mark() {} };
  const heads = [...frame.querySelectorAll("th[data-key]")];
  // A rule that only some joins have shows when their box is picked, unless the coder lists no others.
  const whole = patterns.some((own) => own.saved !== null) ? patterns.filter((own) => own.saved !== null) : patterns;
  const plain = (text) => text.toLowerCase().replace(/[\s␣↵⇥]+/g, " ").replaceAll("×", "x");
  let within = null, shown = [], picked = null, key = "saved", sign = -1;

  function row(pattern) {
    const cell = (name) => element("td", `number ${name}`, pattern[name] === null ? "–" : number(Math.round(pattern[name])));
    const made = element("tr", "", element("td", "phrase", viewer.label(pattern)), ...heads.map((head) => cell(head.dataset.key)));
    return Object.assign(made, { pattern, tabIndex: -1 });
  }

  // One row is the list's stop for Tab, and the arrow keys move from there.
  function mark(pattern) {
    picked = pattern;
    const stop = [...body.rows].find((own) => own.pattern === picked) ?? body.rows[0];
    for (const own of body.rows) Object.assign(own, { ariaCurrent: own.pattern === picked, tabIndex: own === stop ? 0 : -1 });
  }

  function extend() {
    body.append(...shown.slice(body.rows.length, body.rows.length + ROWS).map(row));
    mark(picked);
  }

  function fill() {
    const wanted = plain(search.value), among = within ?? whole;
    const words = (pattern) => (pattern.words ??= plain(viewer.words(pattern)));
    shown = among.filter((pattern) => !wanted || words(pattern).includes(wanted));
    shown.sort((a, b) => sign * (a[key] - b[key]));
    for (const head of heads) head.ariaSort = head.dataset.key !== key ? null : sign < 0 ? "descending" : "ascending";
    tally.textContent = (shown.length < whole.length && !within ? `${number(shown.length)} of ` : "") +
      (within ? `${counted(shown.length, "pattern")} in the picked box` : counted(whole.length, "pattern"));
    body.replaceChildren();
    frame.scrollTop = 0;
    extend();
  }

  function choose(own) {
    if (!own) return;
    if (!own.nextSibling) extend();
    own.focus();
    pick(own.pattern);
  }

  for (const head of heads) {
    head.addEventListener("click", () => {
      [key, sign] = [head.dataset.key, head.dataset.key === key ? -sign : -1];
      fill();
    });
  }
  search.addEventListener("input", fill);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    choose(body.rows[0]);
  });
  frame.addEventListener("scroll", () => frame.scrollTop + 2 * frame.clientHeight > frame.scrollHeight && extend());
  body.addEventListener("click", (event) => choose(event.target.closest("tr")));
  body.addEventListener("keydown", (event) => {
    const own = event.target, targets = { Enter: own, " ": own, ArrowDown: own.nextSibling, ArrowUp: own.previousSibling };
    if (!(event.key in targets && isPlain(event))) return;
    event.preventDefault();
    choose(targets[event.key]);
  });
  fill();
  frame.style.height = `${frame.offsetHeight + 1}px`; // or the map would move from under the pointer as the list narrows

  return {
    mark,
    narrow(box) {
      within = box && box.patterns.map((i) => patterns[i]);
      fill();
    },
  };
}
