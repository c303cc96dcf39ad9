// The plots. Each is drawn at its container's width, so that text keeps its size on a phone.
// A point is {name, score, low, high, mark}, and for the cost plot also {seconds, time}.

const LETTER_WIDTH = 7;
const SERIES_COLOURS = 6;
const MOST_NAMES = 16;

function linear([low, high], [from, to]) {
  const margin = (high - low) * 0.05 || Math.abs(high) * 0.05 || 0.05;
  const scale = (value) => from + ((value - low + margin) / (high - low + 2 * margin)) * (to - from);
  const rough = (high - low + 2 * margin) / Math.max(6, Math.abs(to - from) / 45);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  scale.ticks = [];
  for (let index = Math.ceil((low - margin) / step); index * step <= high + margin; index++) {
    scale.ticks.push(Number((index * step).toPrecision(10)));
  }
  return scale;
}

function logarithmic([low, high], range) {
  const [first, last] = [Math.log10(low / 1.6), Math.log10(high * 1.6)];
  const position = linear([first, last], range);
  const scale = (value) => position(Math.log10(value));
  scale.ticks = [];
  for (let power = Math.floor(first); power <= last; power++) {
    for (const factor of last - first > 2.2 ? [1] : [1, 2, 5]) scale.ticks.push(Number(`${factor}e${power}`));
  }
  scale.ticks = scale.ticks.filter((tick) => tick >= 10 ** first && tick <= 10 ** last);
  return scale;
}

const xAxis = (x, top, bottom) => x.ticks.flatMap((tick) => [
  svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
  svg("text", { x: x(tick), y: bottom + 15, "text-anchor": "middle" }, tick),
]);
const yAxis = (y, left, right) => y.ticks.flatMap((tick) => [
  svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
  svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, tick),
]);
const picture = (width, height, label, ...parts) => svg("svg", { width, height, role: "img", "aria-label": label }, ...parts);
const caption = (x, y, text) => svg("text", { x, y, "text-anchor": "middle" }, text);
const describe = (point) => `${point.name}: ${fixed(point.score)}, ${span(point)}`;

// Names in a sweep differ at their ends, so the middle goes. The whole name is in the tooltip.
function shorten(name, pixels) {
  const letters = [...name];
  const room = Math.floor(pixels / (/[\u2e80-\uffff]/.test(name) ? 12 : LETTER_WIDTH));
  if (letters.length <= room) return name;
  const head = Math.floor(room / 3);
  return `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - room).join("")}`;
}

function intervalPlot(points, width, title) {
  if (!points.length) return note("No embedder shown has this score.");
  const rowHeight = Math.min(Math.max(266 / points.length, 24), 48);
  const left = Math.min(0.42 * width, 16 + LETTER_WIDTH * Math.max(8, ...points.map((point) => point.name.length)));
  const bottom = rowHeight * points.length + 4;
  const x = linear(reach(points), [left, width - 46]);
  const best = points.find((point) => point.mark === "best" && point.low != null);
  const rows = points.map((point, row) => {
    const y = rowHeight * (row + 0.5);
    return svg("g", { class: point.mark ? "mark leading" : "mark" },
      svg("title", {}, describe(point)),
      svg("text", { class: "name", x: 0, y: y + 4 }, shorten(point.name, left - 8)),
      point.low != null && svg("line", { x1: x(point.low), x2: x(point.high), y1: y, y2: y }),
      svg("circle", { cx: x(point.score), cy: y, r: 4.5 }),
      svg("text", { x: width, y: y + 4, "text-anchor": "end" }, fixed(point.score)));
  });
  return picture(width, bottom + 38, `${title}, with intervals`,
    best && svg("rect", { class: "band", x: x(best.low), width: x(best.high) - x(best.low), y: 0, height: bottom }),
    xAxis(x, 0, bottom), rows, caption(width / 2, bottom + 34, shorten(title, width)));
}

// A name goes beside its point only where it covers no other name.
function placeNames(points, x, y, width) {
  const taken = [];
  return points.map((point) => {
    const onRight = x(point.seconds) < 0.6 * width;
    const name = shorten(point.name, 0.38 * width);
    const length = LETTER_WIDTH * name.length;
    const left = onRight ? x(point.seconds) + 8 : x(point.seconds) - 8 - length;
    const isFree = (top) => taken.every((box) => Math.abs(box.top - top) > 13 || box.left > left + length || box.right < left);
    const top = [-5, 13].map((shift) => y(point.score) + shift).find(isFree);
    if (top === undefined) return null;
    taken.push({ top, left, right: left + length });
    return svg("text", { class: "name", x: onRight ? left : left + length, y: top, "text-anchor": onRight ? "start" : "end" }, name);
  });
}

function costPlot(points, width, title) {
  const timed = points.filter((point) => point.seconds > 0).sort((a, b) => a.seconds - b.seconds);
  if (!timed.length) return note("No embedder shown has both this score and a training time.");
  const [left, bottom] = [44, 270];
  const x = logarithmic(extent(timed.map((point) => point.seconds)), [left, width]);
  const y = linear(reach(timed), [bottom, 8]);
  const frontier = timed.filter((point, index) => timed.slice(0, index).every((faster) => faster.score < point.score));
  const marks = timed.map((point) => svg("g", { class: frontier.includes(point) ? "mark faint leading" : "mark faint" },
    svg("title", {}, `${describe(point)}, ${point.time}`),
    point.low != null && svg("line", { x1: x(point.seconds), x2: x(point.seconds), y1: y(point.low), y2: y(point.high) }),
    svg("circle", { cx: x(point.seconds), cy: y(point.score), r: 4.5 })));
  const crowded = timed.length > MOST_NAMES;
  const named = crowded ? [] : [...new Set([...frontier, ...timed])];
  return html("div", {},
    picture(width, bottom + 38, `${title} against training time`, xAxis(x, 8, bottom), yAxis(y, left, width),
      svg("polyline", { class: "frontier", points: frontier.map((point) => `${x(point.seconds)},${y(point.score)}`).join(" ") }),
      marks, placeNames(named, x, y, width), caption((left + width) / 2, bottom + 34, "seconds of training")),
    note(`Upwards: ${title}. The line joins the embedders that score above all faster ones.`),
    crowded && simpleTable(["On the line", "Training", "Score"],
      frontier.map((point) => [breakable(point.name), point.time, fixed(point.score)])));
}

function lossPlot(embedders, width) {
  const [left, bottom] = [50, 170];
  const x = linear([1, Math.max(...embedders.map((embedder) => embedder.losses.length))], [left, width]);
  const y = linear(extent(embedders.flatMap((embedder) => extent(embedder.losses))), [bottom, 6]);
  x.ticks = x.ticks.filter((tick) => Number.isInteger(tick) && tick > 0);
  const colour = (index) => (index < SERIES_COLOURS ? `var(--series-${index})` : "var(--rule)");
  const unnamed = embedders.length - SERIES_COLOURS;
  const curves = embedders.map(({ name, losses }, index) => svg("g", { class: "mark", style: `color:${colour(index)}` },
    svg("title", {}, `${name}: final loss ${losses.at(-1)}`),
    svg("polyline", { points: losses.map((loss, epoch) => `${x(epoch + 1)},${y(loss)}`).join(" ") }),
    svg("circle", { cx: x(losses.length), cy: y(losses.at(-1)), r: 4 })));
  return html("div", {},
    picture(width, bottom + 36, "Loss by epoch", xAxis(x, 6, bottom), yAxis(y, left, width), curves.reverse(),
      caption((left + width) / 2, bottom + 32, "epoch")),
    html("ul", { class: "legend" }, embedders.slice(0, SERIES_COLOURS).map(({ name, losses }, index) =>
      html("li", { style: `--series:${colour(index)}` }, html("span", {}, breakable(name), " ", small(losses.at(-1)))))),
    unnamed > 0 && note(`In grey: ${unnamed} more, of lower rank. Filter by name to pick them out.`));
}
