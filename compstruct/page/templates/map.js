// The map of scales. A sequence's is drawn here; an image's is a figure with a spot over each box.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HEAT = [[255, 243, 191], [254, 204, 92], [253, 141, 60], [227, 50, 38], [140, 0, 38]];
const SCALE_LABELS = 16;
const REACH = 12; // pixels: a box this near a click in its row counts as clicked

function heat(shade) {
  const at = shade * (HEAT.length - 1), low = Math.min(Math.floor(at), HEAT.length - 2);
  return `rgb(${HEAT[low].map((value, i) => value + (HEAT[low + 1][i] - value) * (at - low))})`;
}

function drawMap(map, { boxes, scales, levels, chance, top }) {
  const [labels, area, bars] = parts(map, ".scales", ".drawing", ".bars"), rows = scales?.length ?? 1;
  const rowTop = (level) => 1 - (level + 1) / rows;
  map.style.setProperty("--rows", rows);
  boxes.forEach((box, i) => {
    const spot = area.appendChild(element("div", "spot box"));
    spot.dataset.point = box.name = `box-${i}`;
    spot.style.backgroundColor = heat(box.shade);
    if (scales) place(spot, box.left, rowTop(box.level), box.width, 1 / rows);
    else place(spot, box.left, 1 - box.shade, box.width, box.shade);
  });
  if (!scales) return labels.append(place(element("span", "", String(top)), 0, 0, 1, 0.1), place(element("span", "", "0"), 0, 0.9, 1, 0.1));
  const highest = Math.max(...levels, ...(chance ?? [])) || 1;
  scales.forEach((scale, level) => {
    const inRow = (own, left, width) => place(own, left, rowTop(level), width, 1 / rows);
    if ((rows - 1 - level) % Math.ceil(rows / SCALE_LABELS) === 0) labels.append(inRow(element("span", "", number(scale)), 0, 1));
    bars.append(inRow(element("div", "bar"), 0, levels[level] / highest));
    bars.lastChild.title = `${levels[level].toPrecision(3)} bits a symbol`;
    if (chance) bars.append(inRow(element("div", "chance"), chance[level] / highest, 0));
  });
  map.querySelector(".highest").textContent = highest.toPrecision(2);
}

function scaleMap(section, facts, pick) {
  const { boxes } = facts;
  if (section.querySelector(".map")) drawMap(section.querySelector(".map"), facts);
  const named = new Map(boxes.map((box) => [box.name, box]));
  const middle = ({ left, width, span }) => (left !== undefined ? [left + width / 2, 0] : [span[0] + span[2], span[1] + span[3]]);
  let picked = null;

  // Left and right go along a level. Up and down go to the nearest box of the next level that has any.
  function beside(across, down) {
    if (!picked) return facts.scales ? boxes.find((box) => box.level === boxes.at(-1).level) : boxes[0];
    if (across || !facts.scales) return boxes[boxes.indexOf(picked) + across + down] ?? picked;
    const ahead = boxes.filter((box) => Math.sign(picked.level - box.level) === down), [x, y] = middle(picked);
    const level = ahead.at(down > 0 ? -1 : 0)?.level;
    const away = (box) => Math.hypot(middle(box)[0] - x, middle(box)[1] - y);
    return leastBy(ahead.filter((box) => box.level === level), away) ?? picked;
  }

  function clicked(figure, { clientX, clientY }) {
    const away = (spot) => {
      const { left, right, top, bottom } = spot.getBoundingClientRect();
      return Math.max(left - clientX, clientX - right, 0) + (facts.scales ? 4 * Math.max(top - clientY, clientY - bottom, 0) : 0);
    };
    const spot = leastBy([...figure.querySelectorAll(".spot")], away);
    return spot && away(spot) <= REACH ? named.get(spot.dataset.point) : null;
  }

  for (const figure of section.querySelectorAll(".drawing[tabindex]")) {
    figure.addEventListener("click", (event) => pick(clicked(figure, event)));
    figure.addEventListener("keydown", (event) => {
      const move = ARROWS[event.key] ?? (event.key === "Enter" || event.key === " " ? [0, 0] : null);
      if (!move || !isPlain(event)) return;
      event.preventDefault();
      pick(beside(...move));
    });
  }
  for (const own of section.querySelectorAll("button[data-point]")) own.addEventListener("click", () => pick(named.get(own.dataset.point)));

  return {
    step: (by) => pick(beside(by, 0)),
    mark(box) {
      picked = box;
      for (const own of section.querySelectorAll("[data-point]")) own.classList.toggle("lit", own.dataset.point === box?.name);
    },
  };
}
