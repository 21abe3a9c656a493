// The viewer of a sequence: what can be pointed at in its figures, and the pane that shows its text.

const SHOWN = 6000; // symbols in the pane at a time
const REACH = 1 / 250; // of the figure's width: a streak this near the pointer counts as pointed at

// The symbols as text. With a stride of 2, each symbol follows the white space that its source has before it.
async function unpackText(facts, packed) {
  const { alphabet, stride, gap } = facts;
  const Codes = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[facts.width];
  const codes = new Codes(await unzip(packed).arrayBuffer());
  const breaks = [], newlines = alphabet.map((word) => word.split("\n").length - 1);
  if (facts.hasLines) for (let i = 0; i < codes.length; i++) for (let n = newlines[codes[i]]; n; n--) breaks.push(i);
  const own = (symbol) => symbol * stride + stride - 1;
  return {
    length: codes.length / stride,
    before: (symbol) => (stride === 2 ? alphabet[codes[2 * symbol]] : symbol ? gap : ""),
    spell: (start, stop) => Array.from(codes.subarray(own(start), stop * stride), (code) => alphabet[code]).join(gap),
    // Undefined for a sequence that is no text, and beyond what the page holds.
    line(symbol) {
      if (!facts.hasLines || own(symbol) >= codes.length) return undefined;
      return 1 + firstWhere(0, breaks.length, (i) => breaks[i] >= own(symbol));
    },
  };
}

// The joins of the icicle. The page has all those of its coarser levels, and at any level the named ones.
function icicleJoins({ length, joins, named }) {
  const starts = sums(joins.starts), partEnds = sums([0, ...joins.parts]), levelEnds = sums([0, ...joins.counts]);
  const finest = joins.levels - joins.counts.length, byIndex = new Map(named.map((join) => [join.index, join]));
  const namedIn = Array.from({ length: joins.levels }, () => []);
  for (const join of named) namedIn[join.level].push(join);
  const isBoxed = (level) => joins.counts[level - finest] <= joins.outlined;
  const distance = ({ parts }, position) => Math.max(parts[0][0] - position, position - parts.at(-1)[1] + 1e-6, 0);
  const middle = ({ parts }) => (parts[0][0] + parts.at(-1)[1]) / 2;

  function get(index) {
    const i = index - joins.first;
    if (byIndex.has(index) || i < 0) return byIndex.get(index);
    let stop = starts[i];
    const parts = joins.sizes.slice(partEnds[i], partEnds[i + 1]).map((size) => [stop, (stop += size)]);
    const level = finest + firstWhere(0, levelEnds.length, (own) => levelEnds[own] > i) - 1;
    return { index, level, parts, bits: joins.bits[i] };
  }

  // A pixel of a fine level covers many joins, so the costliest named one near the pointer stands for them.
  function at(x, y) {
    const level = joins.levels - 1 - Math.floor(y * joins.levels), position = x * length;
    const row = Math.max(0, level - finest);
    const i = firstWhere(levelEnds[row], levelEnds[row + 1], (j) => starts[j] > position) - 1;
    const before = i >= levelEnds[row] ? get(joins.first + i) : undefined;
    const under = before && !distance(before, position) ? before : undefined;
    if (isBoxed(level)) return under;
    const near = namedIn[level].filter((join) => distance(join, position) <= REACH * length);
    return leastBy(near, (join) => -join.bits / (1 + distance(join, position) / (REACH * length))) ?? under;
  }

  // The arrow keys visit every box, and in a finer level the named joins.
  function stops(level) {
    if (!isBoxed(level)) return namedIn[level];
    return Array.from({ length: joins.counts[level - finest] }, (_, i) => get(joins.first + levelEnds[level - finest] + i));
  }

  function beside(join, across, down) {
    if (!join) return stops(joins.levels - 1)[0];
    if (across) {
      const ahead = stops(join.level).filter((other) => Math.sign(other.index - join.index) === across);
      return ahead.at(across > 0 ? 0 : -1) ?? join;
    }
    for (let level = join.level - down; down && level >= 0 && level < joins.levels; level -= down) {
      const nearest = leastBy(stops(level), (other) => Math.abs(middle(other) - middle(join)));
      if (nearest) return nearest;
    }
    return join;
  }

  return { get, at, beside };
}

function sequenceTargets(facts, text) {
  const { length, unit, windows } = facts;
  const joins = facts.joins && icicleJoins(facts), windowStarts = windows && sums(windows.starts);

  function stretch(start, stop) {
    const [first, last] = [text.line(start), text.line(stop - 1)];
    if (last && unit === "line") return `Lines ${number(first)}–${number(last)}`;
    const lines = !last ? "" : first === last ? ` (line ${number(first)})` : ` (lines ${number(first)}–${number(last)})`;
    return `${unit[0].toUpperCase()}${unit.slice(1)}s ${number(start)}–${number(stop)}${lines}`;
  }

  function joinTarget(join) {
    if (!join) return null;
    const start = join.parts[0][0], stop = join.parts.at(-1)[1], { levels, isCut } = facts.joins;
    const { rules, words } = priceOf(facts, join, stop - start, unit);
    const cursor = ["icicle", start / length, 1 - (join.level + 1) / levels, (stop - start) / length, 1 / levels];
    const parts = isCut ? join.parts : [[start, stop]];
    return { name: `join-${join.index}`, words: `${stretch(start, stop)}: ${words}`, rules, parts, cursor, join };
  }

  function windowTarget(i) {
    const span = [windowStarts[i], windowStarts[i] + windows.width];
    const words = `${stretch(...span)}: this window scores ${windows.scores[i]}.`;
    const cursor = ["track", span[0] / windows.end, 0, windows.width / windows.end, 1];
    return { name: `window-${i}`, words, rules: [], parts: [span], cursor, window: i };
  }

  function ruleTarget(name) {
    const rule = facts.rules[name];
    return { name, words: `${rule.kind} of the whole's grammar has ${counted(rule.length, unit)}:`, rules: [rule] };
  }

  return {
    find(name, x, y) {
      if (name === "icicle") return joinTarget(joins.at(x, y));
      if (name === "track") {
        const distance = (i) => Math.abs(windowStarts[i] + windows.width / 2 - x * windows.end);
        return windowTarget(leastBy([...windowStarts.keys()], distance));
      }
      return name.startsWith("join-") ? joinTarget(joins.get(Number(name.slice(5)))) : ruleTarget(name);
    },
    move(area, from, across, down) {
      if (area === "icicle") return joinTarget(joins.beside(from?.join, across, down));
      return windowTarget(from?.window === undefined ? 0 : clamp(from.window + across + down, 0, windowStarts.length - 1));
    },
  };
}

async function sequenceViewer(section, facts) {
  const [pane, canvas, frame, range] = [".text", "canvas", ".shown", ".range"].map((s) => section.querySelector(s));
  const [previous, next] = section.querySelectorAll("[data-step]");
  const text = await unpackText(facts, pane.dataset.symbols);
  // A use is { start, stop, rank }, and they are in reading order. The parts are those of a join or a window.
  let uses = [], parts = [], current = 0, from = 0, areSome = false;

  // Where uses overlap, the current one wins, and then that of the costlier rule.
  function owners(to) {
    const owner = new Int32Array(to - from).fill(-1);
    const rank = (i) => (i === current ? -1 : uses[i].rank);
    const visible = [...uses.keys()].filter((i) => uses[i].stop > from && uses[i].start < to);
    for (const i of visible.sort((a, b) => rank(b) - rank(a))) owner.fill(i, Math.max(uses[i].start - from, 0), uses[i].stop - from);
    return owner;
  }

  function write() {
    const to = Math.min(from + SHOWN, text.length), owner = owners(to), pieces = [];
    const cuts = new Set(parts.flat()), [first, last] = parts.length ? [parts[0][0], parts.at(-1)[1]] : [0, Infinity];
    for (let start = from, stop; start < to; start = stop) {
      const use = owner[start - from];
      for (stop = start + 1; stop < to && owner[stop - from] === use && !cuts.has(stop); ) stop++;
      const piece = element(use < 0 ? "span" : "mark", text.spell(start, stop));
      if (use >= 0) piece.className = `rank-${uses[use].rank}${use === current ? " current" : ""}`;
      else piece.className = start < first || start >= last ? "outside" : parts.length ? "inside" : "";
      if (cuts.has(start) && start > first && start < last) piece.classList.add("cut");
      pieces.push(text.before(start), piece);
    }
    pane.replaceChildren(...pieces);
    place(frame, from / facts.length, -0.1, (to - from) / facts.length, 1.2);
    range.textContent = whereabouts(to);
    // Not `disabled`, which would drop the keyboard's focus at the last use.
    previous.ariaDisabled = uses.length > 1 ? current === 0 : from === 0;
    next.ariaDisabled = uses.length > 1 ? current === uses.length - 1 : to === text.length;
  }

  function whereabouts(to) {
    const start = uses[current]?.start ?? parts[0]?.[0];
    const among = uses.length ? `use ${number(current + 1)} of ${areSome ? "the first " : ""}${number(uses.length)}, ` : "";
    if (start >= text.length) return `${among}beyond the text that the page holds`;
    if (!uses.length) return `showing ${number(from)}–${number(to)}`;
    return among + (text.line(start) ? `line ${number(text.line(start))}` : `at ${number(start)}`);
  }

  function moveTo(position) {
    from = clamp(Math.floor(position), 0, Math.max(0, text.length - SHOWN));
    pane.scrollTop = 0;
  }

  function reveal(i) {
    current = i;
    const start = uses[i]?.start ?? parts[0][0];
    if (start < from || start > from + SHOWN - 1000) moveTo(start - 1500);
    write();
    const top = pane.querySelector(".current, .inside:not(:has(~ .current))")?.offsetTop;
    if (top < pane.scrollTop || top > pane.scrollTop + pane.clientHeight / 2) pane.scrollTop = top - pane.clientHeight / 4;
  }

  function paint() {
    const context = canvas.getContext("2d"), scale = canvas.width / facts.length;
    const fill = (start, stop) => context.fillRect(Math.floor(start * scale), 0, Math.max(2, Math.round((stop - start) * scale)), 1);
    context.clearRect(0, 0, canvas.width, 1);
    Object.assign(context, { globalAlpha: 1, fillStyle: "#c9ced6" });
    for (const part of parts) fill(...part);
    // A common rule shows its density.
    Object.assign(context, { globalAlpha: clamp(canvas.width / uses.length, 0.05, 1), fillStyle: "#d9730d" });
    for (const { start, stop } of uses) fill(start, stop);
  }

  function step(by) {
    if (uses.length > 1) return reveal(clamp(current + by, 0, uses.length - 1));
    moveTo(from + SHOWN * by);
    write();
  }

  for (const button of [previous, next]) button.addEventListener("click", () => step(Number(button.dataset.step)));
  canvas.addEventListener("click", (event) => {
    const position = (event.offsetX / canvas.clientWidth) * facts.length;
    if (uses.length > 1) return reveal(firstWhere(0, uses.length - 1, (i) => uses[i].stop > position));
    moveTo(position);
    write();
  });
  write();

  return {
    ...sequenceTargets(facts, text),
    step,
    show(target, ranks) {
      parts = target?.parts ?? [];
      areSome = ranks.some((rank) => target.rules[rank].starts.length < target.rules[rank].uses);
      uses = ranks
        .flatMap((rank) => sums(target.rules[rank].starts).map((start) => ({ start, stop: start + target.rules[rank].length, rank })))
        .sort((a, b) => a.start - b.start);
      paint();
      if (!target) return write();
      const leading = (use) => use.rank === ranks[0];
      const near = uses.findIndex((use) => leading(use) && use.start >= from && use.start < from + SHOWN);
      // Without cuts a rule has uses anywhere, so the first one shown is the nearest to its box.
      const away = (i) => Math.max(parts[0][0] - uses[i].stop, uses[i].start - parts.at(-1)[1], 0);
      const own = [...uses.keys()].filter((i) => leading(uses[i]));
      reveal((parts.length ? leastBy(own, away) : near >= 0 ? near : own[0]) ?? 0);
    },
  };
}
