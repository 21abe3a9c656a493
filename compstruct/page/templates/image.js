// The viewer of an image: a region is lit, or the copies of a motif are outlined with their axes.

const THUMBNAIL = 64; // pixels a side, at most

async function imageViewer(section, facts, goTo) {
  const [image, light, layer] = parts(section, ".picture img", ".light", ".picture svg");
  const [height, width] = facts.shape;
  const boxOf = ([top, left, bottom, right]) => [left / width, top / height, (right - left) / width, (bottom - top) / height];
  const sides = ([top, left, bottom, right]) => `${right - left}×${bottom - top}`;
  const size = (pattern) => `${sides(copiesOf(pattern, 1)[0])} pixels`;
  const words = (pattern) => size(pattern) + (pattern.symmetries?.length ? ", symmetric" : "");
  await image.decode();

  function shape(tag, className, attributes) {
    const made = layer.appendChild(document.createElementNS(layer.namespaceURI, tag));
    for (const [name, value] of Object.entries({ class: className, ...attributes })) made.setAttribute(name, value);
    return made;
  }

  function outline([top, left, bottom, right], i, axes, isCurrent) {
    const [across, down] = [right - left, bottom - top];
    for (const className of ["halo", isCurrent ? "outline current" : "outline"]) {
      shape("rect", className, { x: left, y: top, width: across, height: down }).addEventListener("click", () => goTo(i));
    }
    for (const [y1, x1, y2, x2] of axes ?? []) {
      for (const className of ["halo", "axis"]) shape("line", className, { x1, y1, x2, y2 });
    }
  }

  return {
    size,
    words,
    where: ([top, left, bottom, right]) => `x ${range(left, right - 1)}, y ${range(top, bottom - 1)}`,
    label(pattern) {
      const [[top, left, bottom, right]] = copiesOf(pattern, 1), [across, down] = [right - left, bottom - top];
      const scale = Math.min(1, THUMBNAIL / Math.max(across, down));
      const canvas = Object.assign(element("canvas", "motif"), { width: Math.ceil(across * scale), height: Math.ceil(down * scale) });
      canvas.getContext("2d").drawImage(image, left, top, across, down, 0, 0, canvas.width, canvas.height);
      return element("span", "named", canvas, words(pattern));
    },
    show({ pattern, copies, current, stretch }) {
      light.hidden = !stretch || Boolean(pattern);
      if (stretch) place(light, ...boxOf(stretch));
      layer.replaceChildren();
      if (!pattern) return;
      // All but the copies is veiled. The holes are in a mask, since copies may overlap.
      const id = `${section.id}-holes`, mask = shape("mask", "", { id }), whole = { width, height };
      const holes = copies.map(([top, left, bottom, right]) => `M${left} ${top}H${right}V${bottom}H${left}Z`).join("");
      mask.append(shape("rect", "", { ...whole, fill: "white" }), shape("path", "", { d: holes }));
      shape("rect", "veil", { ...whole, mask: `url(#${id})` });
      copies.forEach((copy, i) => i === current || outline(copy, i, pattern.axes?.[i], false));
      outline(copies[current], current, pattern.axes?.[current], true);
    },
  };
}
