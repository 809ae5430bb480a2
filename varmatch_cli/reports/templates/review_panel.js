// The panel beside the grid: the chosen cell in full, and what can be done about it.

const panel = byId("panel");
const COMPARED_VALUES = 4;
const COMPARED_LAYOUTS = 3;
const VALUE_TOPICS = ["values", "coding", "kind"];

const heading = (text) => element("h3", {}, text);
const quiet = (text) => element("p", { className: "quiet" }, text);
const button = (text, onclick) => element("button", { onclick }, text);
const controls = (tag, attributes, ...children) =>
  element(tag, { ...attributes, className: "controls" }, children);
const choice = (attributes, ...lines) =>
  element("button", { ...attributes, className: "choice" }, lines);
const percent = (chance) => (chance === undefined ? "" : `${Math.round(100 * chance)}% likely`);
const listed = (values) => values.slice(0, COMPARED_VALUES).join("  ·  ");

function accept(cell) {
  if (openDoubtsAt(cell).length) perform("Marked as right.", () => settle(doubtsAt(cell)));
}

function moveTo(piece, output) {
  const displaced = output?.filling.get(piece.layout);
  let message = output ? `Moved “${piece.name}” to “${output.name}”` : `Left out “${piece.name}”`;
  if (displaced && piece.output) message += `, and “${displaced.name}” to “${piece.output.name}”`;
  else if (displaced) message += `, and left out “${displaced.name}”`;
  perform(`${message}.`, () => move(piece, output), piece);
}

function doubtBox(cell) {
  const lines = openDoubtsAt(cell).map(({ message }) =>
    element("p", {}, `▲ ${message[0].toUpperCase()}${message.slice(1)}`),
  );
  const acceptButton = button("Looks right", () => accept(cell));
  return lines.length > 0 && element("div", { className: "doubt" }, lines, acceptButton);
}

/** One likely move, as a button that says what it would do to a piece in the way. */
function offer(piece, output, title, values) {
  const displaced = output.filling.get(piece.layout);
  return choice(
    { onclick: () => moveTo(piece, output) },
    titleLine(title, span("tag", percent(piece.alternatives.get(output)))),
    quietLine(listed(values)),
    displaced && quietLine(`${piece.output ? "⇄ swaps with" : "leaves out"} “${displaced.name}”`),
  );
}

/** Every other choice, in a list with a button, so that browsing it by keyboard changes nothing. */
function picker(label, verb, names, onpick) {
  const options = names.map((name) => element("option", {}, name));
  const prompt = element("option", { value: "" }, `${label}…`);
  const list = element("select", { ariaLabel: label, required: true }, prompt, options);
  const onsubmit = (event) => {
    event.preventDefault();
    onpick(list.selectedIndex - 1);
  };
  return names.length > 0 && controls("form", { onsubmit }, list, element("button", {}, verb));
}

function moveSection(piece) {
  const others = keptColumns().filter((column) => column !== piece.output);
  const likely = [...new Set([piece.first.output, ...piece.alternatives.keys()])];
  const offers = likely
    .filter((column) => others.includes(column))
    .map((column) => offer(piece, column, column.name, valuesIn(column, piece.layout)));
  const names = others.map((column) => {
    const displaced = column.filling.get(piece.layout);
    return displaced ? `${column.name} (in place of ${displaced.name})` : column.name;
  });
  const keepApart = () =>
    perform(
      `Gave “${piece.name}” a column of its own.`,
      () => move(piece, newColumnFor(piece)),
      piece,
    );
  const isAlone = piece.output?.filling.size === 1 && !piece.output.absent.length;
  return [
    heading("Move to"),
    offers,
    picker("Another output column", "Move", names, (nth) => moveTo(piece, others[nth])),
    controls(
      "div",
      {},
      !isFixed && !isAlone && button("A column of its own", keepApart),
      piece.output && button("Leave out", () => moveTo(piece, null)),
    ),
  ];
}

function settingSection(piece) {
  const { key, choices } = piece.setting;
  const buttons = choices.map(({ value, label, cells }) => {
    const isChosen = piece.recipe[key] === value;
    const onclick = () =>
      perform(`${label}, in “${piece.layout.key}”.`, () => chooseSetting(piece, value));
    const title = titleLine(label, isChosen && span("tag", "✓ chosen"));
    return choice({ onclick, ariaPressed: isChosen }, title, cells.slice(0, 2).map(valueLine));
  });
  const open = key in piece.spelling || piece.doubts.some((doubt) => doubt.topic === key);
  return element("details", { open }, element("summary", {}, "Change how it is read"), buttons);
}

function labelSection(piece) {
  const known = piece.output.rule.permitted ?? valuesIn(piece.output, piece.layout);
  const lists = cellsOf(piece).map(([written, cleaned, reason], nth) => {
    const candidates = own(piece.recipe.unsure, written);
    const current = candidates || reason ? written : (cleaned ?? written);
    const values = [...new Set([...(candidates ?? []), current, written, ...known, ""])];
    const options = values.map((value) =>
      element("option", { selected: !candidates && value === current }, value || "(empty)"),
    );
    const prompt = candidates && element("option", { selected: true, disabled: true }, "▲ choose…");
    const onchange = ({ target }) => {
      const value = values[options.indexOf(target.selectedOptions[0])];
      perform(`“${written}” becomes “${value}”.`, () => chooseValue(piece, written, value || null));
      byId(target.id).closest("details").open = true;
      byId(target.id).focus();
    };
    const list = element(
      "select",
      { id: `label-${nth}`, onchange, ariaLabel: written },
      prompt,
      options,
    );
    return controls("div", {}, span("", written), "→", list);
  });
  const open = piece.doubts.some((doubt) => VALUE_TOPICS.includes(doubt.topic));
  return element("details", { open }, element("summary", {}, "Change its values"), lists);
}

function piecePanel(piece) {
  const { layout, output, recipe } = piece;
  const chance = output === piece.first.output ? piece.probability : piece.alternatives.get(output);
  const fate = output ? `goes to ${output.name}` : "is left out";
  const others = output ? othersIn(output, layout).slice(0, COMPARED_LAYOUTS) : [];
  const compared = (other) =>
    span("line", span("", other.layout.key), span("value", listed(cleanedCells(other))));
  const canBeSet = recipe.moved ? SPELLING_KEYS.includes(piece.setting?.key) : piece.setting;
  const cells = cellsOf(piece).slice(0, COMPARED_VALUES);
  return [
    element("h2", {}, piece.name),
    quiet(
      [`of ${layout.key} ${fate}`, output && others.length && percent(chance)]
        .filter(Boolean)
        .join(", "),
    ),
    doubtBox(cursor),
    heading("Its values"),
    cells.length ? cells.map(valueLine) : quiet("The rows that were sampled have none."),
    recipe.moved && output?.rule.type && quiet("The next run works out how to clean them here."),
    others.length > 0 && [
      heading(`Others in ${output.name}`),
      element("div", { className: "others" }, others.map(compared)),
    ],
    output && canBeSet && settingSection(piece),
    output && piece.has_labels && labelSection(piece),
    moveSection(piece),
  ];
}

function gapPanel({ row, layout }) {
  const likely = layout.pieces.filter(
    (piece) => piece.alternatives.has(row) || piece.first.output === row,
  );
  likely.sort((a, b) => (b.alternatives.get(row) ?? 1) - (a.alternatives.get(row) ?? 1));
  const names = layout.pieces.map(
    ({ name, output }) => `${name} (${output ? `now in ${output.name}` : "unplaced"})`,
  );
  return [
    element("h2", {}, row.name),
    quiet(`is left empty by ${layout.key}`),
    doubtBox(cursor),
    heading("Fill it from"),
    likely.map((piece) =>
      offer(
        piece,
        row,
        piece.name,
        piece.cells.map(([written]) => written),
      ),
    ),
    picker("A column of this layout", "Fill", names, (nth) => moveTo(layout.pieces[nth], row)),
  ];
}

function columnPanel(column) {
  const oninput = () => input.setCustomValidity("");
  const input = element("input", { id: "name", value: column.name, ariaLabel: "Name", oninput });
  const onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim();
    if (!name) input.setCustomValidity("A column needs a name.");
    else if (isTaken(name, column))
      input.setCustomValidity("Another column has this name. To merge them, move its cells.");
    else perform(`Renamed “${column.name}” to “${name}”.`, () => set(column, { name }));
    input.reportValidity();
  };
  const names = new Set([...column.filling.values()].map((piece) => piece.name));
  return [
    element("h2", {}, column.name),
    quiet(column.rule.description ?? column.rule.title ?? "An output column"),
    doubtBox(cursor),
    controls("form", { onsubmit }, input, element("button", {}, "Rename")),
    names.size > 0 && [heading("Its names in the layouts"), quiet([...names].join("  ·  "))],
  ];
}

function panelContent() {
  if (!cursor.row) return [];
  const piece = pieceAt(cursor);
  if (piece) return piecePanel(piece);
  if (!isColumn(cursor.row)) return quiet("The columns in this row do not reach the output.");
  return cursor.layout ? gapPanel(cursor) : columnPanel(cursor.row);
}
