// The viewer of a sequence: its source in numbered rows, with the copies of a pattern lit.
// Places are in cells, which are the characters of a text, or else symbols.

const LONGEST_ROW = 2000; // cells; a longer line goes on in another row
const AROUND = { rows: 150, cells: 12000 }; // the pane holds this much on each side of what it shows
const LABEL = 80; // cells

// The cells as text, in rows: a text's lines, or else rows of `across` cells.
async function unpackSource(facts, packed, across) {
  const { alphabet, gap, hasLines, items, unit } = facts;
  const codes = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[facts.width](await unzip(packed).arrayBuffer());
  const newline = alphabet.indexOf("\n"), origin = unit === "residue" ? 1 : 0, rows = [];
  items.forEach(([name, first], item) => {
    const last = Math.min(items[item + 1]?.[1] ?? Infinity, codes.length);
    for (let start = first, stop, line = 1, lineStart = first; start < last; start = stop) {
      const limit = Math.min(start + (hasLines ? LONGEST_ROW : across), last);
      stop = hasLines ? start + 1 + codes.subarray(start, limit).indexOf(newline) : start;
      const ends = stop > start;
      if (!ends) stop = limit;
      const label = !hasLines ? number(start - first + origin) : start === lineStart ? String(line) : "";
      rows.push({ start, stop, line, lineStart, label, heading: start === first ? name : null });
      if (ends) [line, lineStart] = [line + 1, stop];
    }
  });
  const rowOf = (cell) => firstWhere(0, rows.length - 1, (i) => rows[i].stop > cell);

  // A place leaves out the folder or file that all items share.
  const prefixes = [...(items[0][0] ?? "").matchAll(/[/\\]|, /g)].map(({ 0: mark, index, input }) => input.slice(0, index + mark.length));
  const shared = prefixes.findLast((prefix) => items.every(([name]) => name.startsWith(prefix))) ?? "";

  function inLines(start, last) {
    if (last >= codes.length) return "beyond the text that the page holds";
    const [a, b] = [rows[rowOf(start)], rows[rowOf(last)]], [from, to] = [start - a.lineStart + 1, last - b.lineStart + 1];
    if (unit === "node" || unit === "line") return a.line === b.line ? `line ${a.line}` : `lines ${a.line}–${b.line}`;
    if (a.line !== b.line) return `line ${a.line}:${from} to line ${b.line}:${to}`;
    return `line ${a.line}, ${from === to ? `column ${from}` : `columns ${from}–${to}`}`;
  }

  return {
    rows,
    rowOf,
    spell: (start, stop) => Array.from(codes.subarray(start, stop), (code) => alphabet[code]).join(gap),
    // Both ends are included.
    where([start, stop]) {
      const [name, first] = items[firstWhere(0, items.length, (i) => items[i][1] > start) - 1], last = Math.max(start, stop - 1);
      const within = hasLines ? inLines(start, last) : `positions ${range(start - first + origin, last - first + origin)}`;
      return name === null ? within : `${name.slice(shared.length)}, ${within}`;
    },
  };
}

// White space shows as signs, except for a lone space between words.
const visible = (text) => text.replaceAll("\n", "↵").replaceAll("\t", "⇥").replace(/^ +| +$| {2,}/g, (run) => "␣".repeat(run.length));

async function sequenceViewer(section, facts, goTo) {
  const [pane, canvas, frame] = parts(section, ".text", ".overview canvas", ".shown");
  const across = (facts.gap ? 5 : 30) * (pane.clientWidth > 580 ? 2 : 1);
  const { rows, rowOf, spell, where } = await unpackSource(facts, pane.dataset.cells, across);
  pane.style.setProperty("--margin", `${rows.reduce((most, row) => Math.max(most, row.label.length), 2) + 2}ch`);
  let copies = [], current = 0, stretch = null, first = 0, last = 0, lines = [];

  // For each cell from `from` on, the copy that it is in, or -1 in the picked stretch, or else -2.
  function owners(from, to) {
    const owner = new Int32Array(to - from).fill(-2);
    const fill = ([start, stop], value) => stop > from && start < to && owner.fill(value, Math.max(start - from, 0), stop - from);
    if (stretch) fill(stretch, -1);
    copies.forEach(fill);
    if (copies.length) fill(copies[current], current);
    return owner;
  }

  function write(middle) {
    const isNear = (i) => rows[i] && Math.abs(i - middle) <= AROUND.rows && Math.abs(rows[i].start - rows[middle].start) <= AROUND.cells;
    for (first = middle; isNear(first - 1); ) first--;
    for (last = middle; isNear(last + 1); ) last++;
    const from = rows[first].start, owner = owners(from, rows[last].stop);
    lines = rows.slice(first, last + 1).map((row) => {
      const line = element("div", "line");
      line.dataset.label = row.label;
      for (let start = row.start, stop; start < row.stop; start = stop) {
        const own = owner[start - from];
        for (stop = start + 1; stop < row.stop && owner[stop - from] === own; ) stop++;
        const className = own === current ? "current" : own === -1 ? "inside" : "";
        line.append(element(own < 0 ? "span" : "mark", className, spell(start, stop)), stop < row.stop ? facts.gap : "");
      }
      return line;
    });
    pane.replaceChildren(...lines.flatMap((line, i) => (rows[first + i].heading === null ? [line] : [element("div", "item", rows[first + i].heading), line])));
  }

  // The pane holds only the rows near those in view, and is written again as the reader nears their end.
  function scrolled() {
    const at = (y) => firstWhere(0, lines.length - 1, (i) => lines[i].offsetTop + lines[i].offsetHeight > y);
    const top = at(pane.scrollTop), [start, stop] = [rows[first + top].start, rows[first + at(pane.scrollTop + pane.clientHeight)].stop];
    place(frame, start / facts.length, 0, (stop - start) / facts.length, 1);
    const below = pane.scrollHeight - pane.scrollTop - pane.clientHeight;
    if ((pane.scrollTop < 300 && first > 0) || (below < 300 && last < rows.length - 1)) {
      const row = first + top, offset = pane.scrollTop - lines[top].offsetTop;
      write(row);
      pane.scrollTop = lines[row - first].offsetTop + offset;
    }
  }

  function reveal(cell, isEnd = false) {
    const row = rowOf(cell);
    write(row);
    const line = lines[row - first], own = [...line.querySelectorAll(".current, .inside:not(:has(~ .current))")].at(isEnd ? -1 : 0) ?? line;
    const y = own.getBoundingClientRect()[isEnd ? "bottom" : "top"] - pane.getBoundingClientRect().top;
    pane.scrollTop += y - pane.clientHeight * (isEnd ? 0.75 : 0.25);
    scrolled();
  }

  function paint() {
    const context = canvas.getContext("2d"), scale = canvas.width / facts.length;
    const fill = ([start, stop]) => context.fillRect(Math.floor(start * scale), 0, Math.max(2, Math.round((stop - start) * scale)), 1);
    context.clearRect(0, 0, canvas.width, 1);
    Object.assign(context, { globalAlpha: 1, fillStyle: "#b9d3ee" });
    if (stretch) fill(stretch);
    // A common pattern shows its density.
    Object.assign(context, { globalAlpha: clamp(canvas.width / 4 / copies.length, 0.05, 1), fillStyle: "#d9730d" });
    copies.forEach(fill);
  }

  pane.addEventListener("scroll", scrolled);
  canvas.addEventListener("click", (event) => {
    const cell = (event.offsetX / canvas.clientWidth) * facts.length;
    if (copies.length) goTo(leastBy([...copies.keys()], (i) => Math.abs(copies[i][0] + copies[i][1] - 2 * cell)));
    else reveal(cell);
  });
  write(0);
  scrolled();

  function words(pattern, most = Infinity) {
    const [[start, stop]] = copiesOf(pattern, 1), text = pattern.text ?? spell(start, Math.min(stop, start + most));
    return pattern.code ?? text + (stop - start > most ? "…" : "");
  }

  return {
    where,
    words,
    size: (pattern) => counted(pattern.length, facts.unit),
    // A function goes by its body, since its name and parameters say nothing.
    label(pattern) {
      const code = pattern.code?.replace(/^.*\n/, "").trim().replace(/\s+/g, " ").slice(0, 2 * LABEL);
      const text = words(pattern, LABEL), isSpelled = !facts.hasLines || facts.unit === "character"; // tokens do not include their indents
      return element("bdi", "symbols", code ?? visible(isSpelled ? text : text.replace(/(^|\n)[ \t]+(?=\S)/g, "$1")));
    },
    showEnd: () => reveal((copies[current] ?? stretch)[1] - 1, true),
    show(state) {
      const isNew = copies !== state.copies || stretch !== state.stretch;
      ({ copies, current, stretch } = state);
      if (isNew) paint();
      const span = copies[current] ?? stretch;
      if (span) return reveal(span[0]);
      for (const own of pane.querySelectorAll("mark, .inside")) own.replaceWith(own.textContent);
    },
  };
}
