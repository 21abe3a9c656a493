// Pointing at an element with a data-point, by mouse or by keyboard, lights its target in the section's viewer.
// A click, Enter or Space pins the target, and then mere pointing changes nothing until Escape.
//
// A target has a name, words and rules. A viewer has find(name, x, y), which gives a target or nothing, and
// show(target, ranks), which lights those of its rules. A sequence's also has move, for the arrow keys, and step.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEPS = { n: 1, p: -1 };

async function explore(section) {
  const [panels, box, status, list, release] = [".panels", ".viewer", ".status", ".found", ".release"].map((s) => section.querySelector(s));
  const facts = await unzip(box.dataset.facts).json();
  const viewer = facts.shape ? imageViewer(section, facts) : await sequenceViewer(section, facts);
  const hint = status.textContent, named = (name) => section.querySelectorAll(`[data-point="${name}"]`);
  let shown = null, isPinned = false, origin = null;

  // A rule's button lights that rule alone, and a second press lights them all again.
  function ruleButton(rule, rank) {
    const button = element("button", "", `rank-${rank}`), price = `${rule.kind}, ${number(rule.bits)} bits, ${counted(rule.uses, "use")}`;
    button.append(element("bdi", rule.title, "symbols"), element("span", price, "aside"));
    button.ariaPressed = false;
    button.addEventListener("click", () => {
      const alone = button.ariaPressed === "false";
      for (const other of list.children) other.ariaPressed = alone && other === button;
      setPinned(true);
      viewer.show(shown, alone ? [rank] : [...shown.rules.keys()]);
    });
    return button;
  }

  function show(target) {
    if (target?.name === shown?.name) return;
    section.querySelectorAll(".lit").forEach((other) => other.classList.remove("lit"));
    section.querySelectorAll(".cursor").forEach((cursor) => cursor.remove());
    shown = target;
    status.textContent = target?.words ?? hint;
    list.replaceChildren(...(target?.rules ?? []).map(ruleButton));
    fit();
    viewer.show(target, [...(target?.rules ?? []).keys()]);
    if (!target) return;
    named(target.name).forEach((other) => other.classList.add("lit"));
    const [area, ...edges] = target.cursor ?? [];
    for (const figure of named(area)) place(figure.appendChild(element("div", "", "cursor")), ...edges);
  }

  function setPinned(value) {
    section.classList.toggle("pinned", (isPinned = value));
  }

  // On a narrow screen the viewer rises over the page's foot, so what is pinned moves out from under it.
  // A tall figure does not fit above it, and there the lit box has the last word.
  function uncover(control) {
    if (getComputedStyle(box).bottom !== "0px") return;
    for (const own of [control, ...control.querySelectorAll(".spot.lit")]) own.scrollIntoView({ block: "nearest" });
  }

  function pin(target, by) {
    setPinned(Boolean(target));
    show(target);
    origin = by;
    uncover(by);
  }

  function unpin() {
    if (box.contains(document.activeElement)) origin?.focus();
    setPinned(false);
    show(null);
  }

  // Until it sticks, the viewer would run past the window's edge, and take what is lit with it.
  function fit() {
    box.style.setProperty("--room", `${Math.max(innerHeight - box.getBoundingClientRect().top - 12, 420)}px`);
  }

  function pointedAt(event) {
    const pointed = event.target.closest("[data-point]");
    if (!pointed) return null;
    const edges = pointed.getBoundingClientRect();
    const [x, y] = [(event.clientX - edges.left) / edges.width, (event.clientY - edges.top) / edges.height];
    return viewer.find(pointed.dataset.point, clamp(x, 0, 0.9999999), clamp(y, 0, 0.9999999));
  }

  // A figure is one stop for Tab, and the arrow keys move within it.
  function movedIn(figure, across, down) {
    const names = [...new Set([...figure.querySelectorAll(".spot")].map((spot) => spot.dataset.point))];
    if (names[0] === "icicle" || names[0] === "track") return viewer.move(names[0], shown, across, down);
    const at = names.indexOf(shown?.name);
    return viewer.find(names[at < 0 ? 0 : clamp(at + across + down, 0, names.length - 1)]);
  }

  function focusedIn(control) {
    if (control.matches(".drawing")) return movedIn(control, 0, 0);
    return control.dataset.point ? viewer.find(control.dataset.point) : null;
  }

  panels.addEventListener("mousemove", (event) => isPinned || show(pointedAt(event) ?? shown));
  panels.addEventListener("click", (event) => {
    const target = pointedAt(event);
    if (target) pin(target, event.target.closest("[tabindex]"));
  });
  panels.addEventListener("focusin", ({ target: control }) => {
    if (!control.matches(":focus-visible")) return;
    control.scrollIntoView({ block: "nearest" });
    if (!isPinned) show(focusedIn(control) ?? shown);
  });
  panels.addEventListener("keydown", (event) => {
    const control = event.target;
    if (!control.matches(".drawing, [data-point]") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS && control.matches(".drawing")) {
      show(movedIn(control, ...ARROWS[event.key]));
      uncover(control);
    } else if (event.key === "Enter" || event.key === " ") {
      const target = focusedIn(control);
      if (isPinned && target.name === shown.name) (list.firstChild ?? release).focus();
      else pin(target, control);
    } else return;
    event.preventDefault();
  });
  section.addEventListener("keydown", (event) => {
    if (event.key in STEPS && !(event.altKey || event.ctrlKey || event.metaKey)) viewer.step?.(STEPS[event.key]);
  });
  release.addEventListener("click", unpin);
  document.addEventListener("keydown", (event) => event.key === "Escape" && unpin());
  for (const kind of ["scroll", "resize"]) addEventListener(kind, fit, { passive: true });
  fit();
  section.classList.add("ready");
}

document.querySelectorAll(".explorer").forEach(explore);
