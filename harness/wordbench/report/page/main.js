// Reads the data, and redraws the page when the reader filters, sorts or resizes it.

const FIRST_ROWS = 30;
const NARROWEST_PLOT = 240;
const board = JSON.parse(byId("data").textContent);
const columns = boardColumns(board);
const view = { order: { column: columns[1], descending: false }, rows: FIRST_ROWS };

function matchingEmbedders() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  return board.embedders.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
}

const taskGroups = [
  ["All tasks", () => true],
  ["Intrinsic", (task) => !task.extrinsic],
  ["Extrinsic", (task) => task.extrinsic],
  ...[...new Set(board.tasks.map((task) => task.kind))].map((kind) => [kind, (task) => task.kind === kind]),
].filter(([, includes]) => board.tasks.some(includes));

const measures = [
  { title: "overall score", cell: (embedder) => embedder.overall },
  ...board.tasks.map((task, index) => ({ title: `${task.name}, ${task.metric}`, gap: task.gap, cell: (embedder) => embedder.cells[index] })),
].filter((measure, index) => index || board.embedders.some((embedder) => embedder.rank != null));

function sortBy(column) {
  view.order = { column, descending: column === view.order.column ? !view.order.descending : Boolean(column.descending) };
  showTable();
  byId("board").querySelector("[aria-sort] button").focus({ preventScroll: true });
}

function showTable() {
  const [, includes] = taskGroups[byId("kind").selectedIndex];
  const embedders = sorted(matchingEmbedders(), view.order.column, view.order.descending);
  const shown = embedders.slice(0, view.rows);
  drawTable(byId("board"), columns.filter(({ task }) => !task || includes(task)), shown, view.order, sortBy);
  byId("count").textContent = shown.length < board.embedders.length ? `${shown.length} of ${count(board.embedders.length, "embedder")}` : "";
  byId("more").hidden = shown.length === embedders.length;
}

const drawInto = (element, plot) => element.replaceChildren(plot(Math.max(element.clientWidth, NARROWEST_PLOT)));

function showScorePlots() {
  const { title, gap, cell } = measures[byId("measure").selectedIndex];
  const points = matchingEmbedders()
    .map((embedder) => ({ ...cell(embedder), name: embedder.name, seconds: embedder.seconds, time: embedder.time }))
    .filter((point) => point.score != null)
    .sort((a, b) => b.score - a.score);
  drawInto(byId("intervals"), (width) => intervalPlot(points.slice(0, view.rows), width, title));
  drawInto(byId("cost"), (width) => costPlot(points, width, title));
  byId("gap").textContent = [
    points.length > view.rows ? `The first ${view.rows} of ${points.length}.` : "",
    points.some((point) => point.mark) ? "Coloured: the best, and those that a paired test cannot tell from it." : "",
    gap == null ? "" : `The smallest gap that this task can detect is about ${fixed(gap)}.`,
  ].join(" ");
}

function showLosses() {
  const trained = matchingEmbedders().filter((embedder) => embedder.losses.length);
  const plots = [...new Set(trained.map((embedder) => embedder.plugin))].map((plugin) => [plugin, html("div", {})]);
  byId("training").hidden = !plots.length;
  byId("losses").replaceChildren(...plots.map(([plugin, plot]) => html("figure", { class: "card" }, html("h3", {}, plugin), plot)));
  for (const [plugin, plot] of plots) {
    drawInto(plot, (width) => lossPlot(trained.filter((embedder) => embedder.plugin === plugin), width));
  }
}

function showCorrelation({ verdict, extrinsic, rows }) {
  const cell = (pair) => {
    if (pair?.score == null) return html("td", { class: "quiet" }, "n/a");
    const tone = `--tone:var(${pair.score < 0 ? "--warn" : "--accent"});--strength:${30 * Math.abs(pair.score)}%`;
    return html("td", { style: tone }, html(pair.low > 0 || pair.high < 0 ? "b" : "span", {}, fixed(pair.score, 2)), small(span(pair, 2)));
  };
  byId("verdict").textContent = verdict;
  byId("correlations").hidden = !rows.length;
  byId("pairs").replaceChildren(
    html("thead", {}, html("tr", {}, ["Intrinsic task", ...extrinsic].map((name) => html("th", { scope: "col" }, name)))),
    html("tbody", {}, rows.map(([name, pairs]) => html("tr", {}, html("th", { scope: "row" }, name), pairs.map(cell)))));
}

function showPlots() {
  showScorePlots();
  showLosses();
}

function showAll() {
  showTable();
  showPlots();
}

const main = document.querySelector("main");
main.hidden = false;
byId("subtitle").textContent = board.subtitle;
byId("notes").append(...board.notes.map((text) => html("p", {}, text)));
byId("kind").append(...taskGroups.map(([name]) => html("option", {}, name)));
byId("measure").append(...measures.map(({ title }) => html("option", {}, title)));
byId("filter").addEventListener("input", showAll);
byId("kind").addEventListener("change", showTable);
byId("measure").addEventListener("change", showScorePlots);
byId("more").addEventListener("click", () => {
  view.rows = Infinity;
  showAll();
  byId("board").rows[FIRST_ROWS + 1].querySelector("button").focus();
});
byId("detail").addEventListener("click", ({ target, clientX, clientY }) => {
  const { left, right, top, bottom } = target.getBoundingClientRect();
  if (target === byId("detail") && (clientX < left || clientX > right || clientY < top || clientY > bottom)) target.close();
});
enableArrowKeys(byId("board"));
showCorrelation(board.correlation);
showAll();

let drawnWidth = main.clientWidth;
addEventListener("resize", () => {
  if (main.clientWidth !== drawnWidth) showPlots();
  drawnWidth = main.clientWidth;
});
