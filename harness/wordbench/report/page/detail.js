// The drill-down: what lies behind one score, or behind one embedder.

function openDialog(title, ...parts) {
  byId("detail-body").replaceChildren(html("div", {}, html("h2", { id: "detail-title" }, title), ...parts));
  byId("detail").showModal();
  byId("detail").scrollTop = 0;
}

const titledTable = (title, header, rows) => (rows.length ? [html("h3", {}, title), simpleTable(header, rows)] : null);

function openEmbedder(embedder) {
  const { overall } = embedder;
  openDialog(embedder.name,
    html("p", {}, embedder.rank == null
      ? `No overall rank: ${overall.reason}.`
      : `Rank ${embedder.rank}${embedder.ranks ? ` (noise allows ${embedder.ranks})` : ""}, with an overall score of ${fixed(overall.score)} (${span(overall)}).`),
    titledTable("Facts", ["Fact", "Value"], [
      ["Plugin", embedder.plugin], ["Origin", embedder.origin], ["Training", embedder.time], ["Size", embedder.size], ["Shape", embedder.shape],
    ]),
    titledTable("Parameters", ["Name", "Value"], embedder.parameters));
}

function openScore(board, embedder, index) {
  const [task, cell] = [board.tasks[index], embedder.cells[index]];
  const label = (item) => task.labels[item] ?? `item ${item + 1}`;
  const standing = { best: " It is the best.", tied: " It is tied with the best." }[cell.mark] ?? "";
  const highest = (part) => extent(board.embedders.map((other) => other.cells[index].parts?.[part]?.[0]))[1];
  const parts = task.parts.map((part, number) => ({ ...part, number, found: cell.parts?.[number] })).filter((part) => part.found);
  const figures = ({ number, found: [score, , reason] }) => [
    score == null ? html("span", {}, "n/a", small(reason, "reason")) : fixed(score),
    Number.isFinite(highest(number)) ? fixed(highest(number)) : "n/a",
  ];
  openDialog(`${embedder.name} on ${task.name}`,
    html("p", {}, cell.score == null
      ? `No score: ${cell.reason}.`
      : `${task.metric} ${fixed(cell.score)} (${span(cell)}), with ${percent(cell.coverage)} of ${count(task.items, "item")} known.${standing}`),
    titledTable("Other metrics", ["Metric", "Score", "Highest on board"],
      parts.filter((part) => part.section == null).map((part) => [part.metric, ...figures(part)])),
    titledTable("Sections", ["Section", "Items", "Known", "Score", "Highest on board"],
      parts.filter((part) => part.section != null).map((part) =>
        [part.section, part.items.toLocaleString("en"), percent(part.found[1]), ...figures(part)])),
    titledTable("Worst of the known items", ["Item", "Merit", "Mean of board"],
      (cell.worst ?? []).map(([item, merit]) => [label(item), fixed(merit, 2), fixed(task.merits[item], 2)])),
    cell.worst?.length > 0 && note("Merit runs from 0 to 1. Among equals, items that other embedders get right come first."),
    titledTable("Some unknown items", ["Item"], (cell.unknown ?? []).map((item) => [label(item)])));
}
