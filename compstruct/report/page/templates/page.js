"use strict";
// Pointing at an element with a data-point lights up its places in the section's viewer.
// A viewer has find(name, x, y), which gives a target or nothing, and show(target).
// Users' text only ever becomes text nodes.

const SHOWN = 6000; // symbols in the pane at a time
const number = (value) => value.toLocaleString("en-US");
const percent = (share) => `${100 * share}%`;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function place(box, left, top, width, height) {
  Object.assign(box.style, { left: percent(left), top: percent(top), width: percent(width), height: percent(height) });
}

function sums(differences) {
  let total = 0;
  return differences.map((difference) => (total += difference));
}

// The first index from `low` on at which `holds` is true; it must stay true after that.
function firstWhere(low, high, holds) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function unzip(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// What can be pointed at in a sequence. Each target has a name, words, and spans that do not overlap.
function sequenceTargets({ length, joins, windows, rules }) {
  const starts = joins && sums(joins.starts);
  const partEnds = joins && sums([0, ...joins.parts]);
  const levelEnds = joins && sums([0, ...joins.counts]);
  const windowStarts = windows && sums(windows.starts);

  function join(i) {
    if (i < 0) return null;
    let stop = starts[i];
    const spans = joins.sizes.slice(partEnds[i], partEnds[i + 1]).map((size) => [stop, (stop += size)]);
    const size = stop - starts[i];
    const words = `The join of ${number(starts[i])}–${number(stop)}, from ${spans.length} parts: `
      + `${number(joins.bits[i])} new bits, or ${(joins.bits[i] / size).toFixed(3)} a symbol.`;
    const row = joins.counts.length - firstWhere(0, levelEnds.length, (level) => levelEnds[level] > i);
    const cursor = ["icicle", starts[i] / length, row / joins.levels, size / length, 1 / joins.levels];
    return { name: `join-${joins.first + i}`, words, spans, cursor, areParts: true };
  }

  // The finest levels of a very long input are left out, and give the join above them.
  function joinAt(x, y) {
    const level = Math.max(0, joins.counts.length - 1 - Math.floor(y * joins.levels));
    const i = firstWhere(levelEnds[level], levelEnds[level + 1], (j) => starts[j] > x * length) - 1;
    const found = i >= levelEnds[level] && join(i);
    return found && x * length < found.spans.at(-1)[1] ? found : null;
  }

  function windowAt(x) {
    const distance = (i) => Math.abs(windowStarts[i] + windows.width / 2 - x * windows.end);
    const i = windowStarts.reduce((best, _, other) => (distance(other) < distance(best) ? other : best), 0);
    const span = [windowStarts[i], windowStarts[i] + windows.width];
    const words = `The window ${span.map(number).join("–")} scores ${windows.scores[i]}.`;
    const cursor = ["track", span[0] / windows.end, 0, windows.width / windows.end, 1];
    return { name: `window-${i}`, words, spans: [span], cursor };
  }

  function rule(name) {
    const { title, length: size, uses, starts: gaps } = rules[name];
    const some = gaps.length < uses ? `; the page holds the first ${number(gaps.length)}` : "";
    const words = ` has ${number(size)} symbols, and is used ${number(uses)} times${some}.`;
    return { name, title, words, spans: sums(gaps).map((start) => [start, start + size]) };
  }

  return (name, x, y) => {
    if (name === "icicle") return joinAt(x, y);
    if (name === "track") return windowAt(x);
    return name.startsWith("join-") ? join(name.slice(5) - joins.first) : rule(name);
  };
}

async function sequenceViewer(section) {
  const [pane, canvas, frame, range] = [".text", "canvas", ".shown", ".range"].map((s) => section.querySelector(s));
  const [previous, next] = section.querySelectorAll("[data-step]");
  const facts = await unzip(pane.dataset.facts).json();
  const Codes = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[facts.width];
  const codes = new Codes(await unzip(pane.dataset.symbols).arrayBuffer());
  const spell = (start, stop) => Array.from(codes.subarray(start, stop), (c) => facts.alphabet[c]).join(facts.gap);
  let spans = [], areParts = false, current = 0, from = 0;

  function write() {
    const to = Math.min(from + SHOWN, codes.length), pieces = [];
    let done = from;
    for (let i = firstWhere(0, spans.length, (j) => spans[j][1] > from); spans[i]?.[0] < to; i++) {
      const start = Math.max(spans[i][0], from), stop = Math.min(spans[i][1], to);
      if (done < start) pieces.push(spell(done, start), facts.gap);
      const kind = areParts ? (i % 2 ? "other" : "") : i === current && spans.length > 1 ? "current" : "";
      const mark = element("mark", spell(start, stop), kind);
      mark.dataset.span = i;
      pieces.push(mark, stop < to ? facts.gap : "");
      done = stop;
    }
    pane.replaceChildren(...pieces, spell(done, to));
    place(frame, from / facts.length, -0.1, (to - from) / facts.length, 1.2);
    const beyond = spans[current]?.[0] >= codes.length ? "beyond the text that the page holds" : "";
    const among = spans.length > 1 ? `${areParts ? "part" : "use"} ${number(current + 1)} of ${number(spans.length)}` : "";
    range.textContent = [among, beyond || `showing ${number(from)}–${number(to)}`].filter(Boolean).join("; ");
    previous.disabled = spans.length > 1 ? current === 0 : from === 0;
    next.disabled = spans.length > 1 ? current === spans.length - 1 : to === codes.length;
  }

  function moveTo(position) {
    from = clamp(Math.floor(position), 0, Math.max(0, codes.length - SHOWN));
    pane.scrollTop = 0;
  }

  // Until it sticks, the viewer would run past the window's edge, and take what is lit with it.
  function fit() {
    const room = innerHeight - pane.parentElement.getBoundingClientRect().top - 12;
    pane.parentElement.style.setProperty("--room", `${Math.max(room, 240)}px`);
  }

  function reveal(i) {
    fit();
    current = i;
    const start = spans[i][0];
    if (start < from || start > from + SHOWN - 200) moveTo(start - 500);
    write();
    const top = pane.querySelector(`[data-span="${i}"]`)?.offsetTop;
    if (top < pane.scrollTop || top > pane.scrollTop + pane.clientHeight - 30) pane.scrollTop = top - 60;
  }

  function paint() {
    const context = canvas.getContext("2d"), scale = canvas.width / facts.length;
    context.clearRect(0, 0, canvas.width, 1);
    context.globalAlpha = clamp(canvas.width / spans.length, 0.05, 1); // so that a common rule shows its density
    spans.forEach(([start, stop], i) => {
      context.fillStyle = areParts && i % 2 ? "#2f6db0" : "#e09a00";
      context.fillRect(Math.floor(start * scale), 0, Math.max(2, Math.round((stop - start) * scale)), 1);
    });
  }

  for (const button of [previous, next]) {
    button.addEventListener("click", () => {
      if (spans.length > 1) return reveal(current + Number(button.dataset.step));
      moveTo(from + SHOWN * button.dataset.step);
      write();
    });
  }
  canvas.addEventListener("click", (event) => {
    const position = (event.offsetX / canvas.clientWidth) * facts.length;
    if (spans.length > 1 && !areParts) return reveal(firstWhere(0, spans.length - 1, (i) => spans[i][1] > position));
    moveTo(position);
    write();
  });
  addEventListener("scroll", fit, { passive: true });
  write();

  return {
    find: sequenceTargets(facts),
    show(target) {
      ({ spans = [], areParts = false } = target ?? {});
      paint();
      current = 0;
      if (!target) return write();
      const near = firstWhere(0, spans.length, (i) => spans[i][0] >= from);
      reveal(!areParts && spans[near]?.[0] < from + SHOWN ? near : 0);
    },
  };
}

function imageViewer(section) {
  const picture = section.querySelector(".picture"), light = picture.querySelector(".light");
  const [[height, width], spans, bits, rules] = ["shape", "spans", "bits", "rules"]
    .map((name) => JSON.parse(picture.dataset[name]));
  const boxOf = ([top, bottom, left, right]) => [left / width, top / height, (right - left) / width, (bottom - top) / height];
  return {
    find(name) {
      if (name in rules) {
        const { uses, spans: places } = rules[name], [top, bottom, left, right] = places[0];
        const words = `A motif of ${bottom - top}×${right - left} pixels; its uses: ${number(uses)}.`;
        return { name, words, outlines: places.map(boxOf) };
      }
      const i = name.slice(5), [top, bottom, left, right] = spans[i];
      const words = `The join of rows ${top}–${bottom} and columns ${left}–${right}: ${number(bits[i])} new bits, `
        + `or ${(bits[i] / (bottom - top) / (right - left)).toFixed(3)} a pixel.`;
      return { name, words, box: boxOf(spans[i]) };
    },
    show(target) {
      light.hidden = !target?.box;
      if (target?.box) place(light, ...target.box);
      picture.querySelectorAll(".outline").forEach((outline) => outline.remove());
      for (const box of target?.outlines ?? []) place(picture.appendChild(element("div", "", "outline")), ...box);
    },
  };
}

async function explore(section) {
  const viewer = section.querySelector(".text") ? await sequenceViewer(section) : imageViewer(section);
  const status = section.querySelector(".status"), hint = status.textContent, cursor = element("div", "", "cursor");
  const named = (name) => section.querySelectorAll(`[data-point="${name}"]`);
  let shown = null, pinned = null;

  function show(target) {
    if (target?.name === shown?.name) return;
    if (shown) named(shown.name).forEach((other) => other.classList.remove("lit"));
    shown = target;
    viewer.show(target);
    status.replaceChildren(element("bdi", target?.title ?? "", "symbols"), target?.words ?? hint);
    cursor.remove();
    if (!target) return;
    named(target.name).forEach((other) => other.classList.add("lit"));
    if (target.cursor) {
      const [area, ...box] = target.cursor;
      place(cursor, ...box);
      named(area)[0].append(cursor);
    }
  }

  function targetOf(event) {
    const pointed = event.target.closest("[data-point]");
    if (!pointed) return null;
    const box = pointed.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    return viewer.find(pointed.dataset.point, clamp(x, 0, 0.9999999), clamp(y, 0, 0.9999999));
  }

  const panels = section.querySelector(".panels");
  for (const kind of ["mousemove", "focusin"]) panels.addEventListener(kind, (event) => show(targetOf(event) ?? pinned));
  panels.addEventListener("mouseleave", () => show(pinned));
  panels.addEventListener("click", (event) => show((pinned = targetOf(event))));
  panels.addEventListener("keydown", (event) => event.key === "Enter" && show((pinned = targetOf(event))));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show((pinned = null)));
  section.classList.add("ready");
}

document.querySelectorAll(".explorer").forEach(explore);
