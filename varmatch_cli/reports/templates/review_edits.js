// The mapping as it is being edited. A piece is what one layout puts in one output column; a piece
// without an output is left out. reports/review.py makes the data, and every choice that is offered.

const review = JSON.parse(document.getElementById("review").textContent);
const { layouts, columns, pieces, doubts } = review;
const isFixed = Boolean(review.mapping.fixed_columns);
const SPELLING_KEYS = ["day_order", "decimal"]; // they hold for a whole file, wherever a piece goes

const spelledOut = (recipe) => (typeof recipe === "string" ? { columns: [recipe] } : recipe);
const inputsOf = (piece) => piece.portable.columns ?? [];

for (const layout of layouts) layout.pieces = [];
for (const column of columns) Object.assign(column, { name: column.rule.name, doubts: [] });
for (const piece of pieces) {
  piece.layout = layouts[piece.layout];
  piece.layout.pieces.push(piece);
  piece.output = columns[piece.output] ?? null;
  piece.portable = spelledOut(piece.portable);
  piece.recipe = spelledOut(piece.recipe ?? piece.portable);
  piece.alternatives = new Map(piece.alternatives?.map(([at, chance]) => [columns[at], chance]));
  piece.first = { output: piece.output, recipe: piece.recipe };
  piece.doubts = [];
  piece.spelling = {}; // what the person has said about how its file is written
  if (piece.output) piece.output.wasFilled = true;
}
for (const doubt of doubts) {
  doubt.layout = layouts[doubt.layout] ?? null;
  doubt.output = columns[doubt.output] ?? null;
  const isMeant = (piece) =>
    doubt.output ? piece.output === doubt.output : piece.name === doubt.name;
  doubt.piece = doubt.layout?.pieces.find(isMeant);
  (doubt.piece ?? doubt.output)?.doubts.push(doubt);
}

/** Work out each column's pieces by layout, and each layout's columns that nothing reads. */
function index() {
  for (const column of columns) column.filling = new Map();
  for (const layout of layouts) {
    const placed = layout.pieces.filter((piece) => piece.output);
    for (const piece of placed) piece.output.filling.set(layout, piece);
    const read = new Set(placed.flatMap(inputsOf));
    const idle = layout.pieces.filter((piece) => piece.whole && !piece.output);
    layout.leftOut = idle.filter((piece) => piece.first.output || !read.has(piece.name));
    layout.leftOut.sort((a, b) => b.doubts.length - a.doubts.length);
  }
}

/** A column goes once its last piece has left it, unless it is a target's. */
function keptColumns() {
  return columns.filter((c) => isFixed || !c.wasFilled || c.filling.size || c.absent.length);
}

function isTaken(name, besides) {
  const folded = name.toLowerCase(); // databases take Date and date for one name
  return keptColumns().some((column) => column !== besides && column.name.toLowerCase() === folded);
}

function editedMapping() {
  const stored = (column) => {
    const filling = [...column.filling].map(([layout, piece]) => [layout.key, piece.recipe]);
    const from = Object.fromEntries([...filling, ...column.absent]);
    return { ...column.rule, name: column.name, from };
  };
  return { ...review.mapping, columns: keptColumns().map(stored) };
}

// Every change goes through `set`, which notes in the latest edit what undoing it must restore.

const edits = [];

function set(object, changes) {
  const before = Object.fromEntries(Object.keys(changes).map((key) => [key, object[key]]));
  edits.at(-1).restore.unshift([object, before]);
  Object.assign(object, changes);
}

function undoEdit() {
  const edit = edits.pop();
  for (const [object, before] of edit.restore) Object.assign(object, before);
  return edit;
}

const unsettled = (some) => some.filter((doubt) => !doubt.isSettled);

/** Those about a column that has gone no longer count. */
function openDoubts() {
  const kept = new Set(keptColumns());
  return unsettled(doubts).filter((doubt) => doubt.piece || kept.has(doubt.output));
}

function settle(some) {
  for (const doubt of unsettled(some)) set(doubt, { isSettled: true });
}

/** A piece that is in the way takes the place that this one leaves. */
function move(piece, output) {
  const displaced = output?.filling.get(piece.layout);
  if (displaced) place(displaced, piece.output);
  place(piece, output);
}

function place(piece, output) {
  if (piece.output === piece.first.output) set(piece, { homeRecipe: piece.recipe });
  const recipe =
    output === piece.first.output ? piece.homeRecipe : { ...piece.portable, moved: true };
  set(piece, { output, recipe: withSettings(recipe, piece.spelling) });
  settle(piece.doubts.filter((doubt) => !(output && SPELLING_KEYS.includes(doubt.topic))));
  if (output) settle(output.doubts.filter((doubt) => doubt.layout === piece.layout));
}

function newColumnFor(piece) {
  let name = piece.name;
  for (let number = 2; isTaken(name); number++) name = `${piece.name}_${number}`;
  const column = { name, rule: { name }, examples: [], absent: [], doubts: [], wasFilled: true };
  columns.splice(piece.output ? columns.indexOf(piece.output) + 1 : columns.length, 0, column);
  return Object.assign(column, { filling: new Map(), rank: piece.output?.rank ?? 0 });
}

/** The settings replace the exceptions for single files too. */
function withSettings(recipe, settings) {
  const files = structuredClone(recipe.files);
  for (const spelling of Object.values(files ?? {})) {
    for (const key of Object.keys(settings)) delete spelling[key];
  }
  return { ...recipe, ...settings, files };
}

/** A day order or a decimal mark also settles the layout's other columns that are in doubt. */
function chooseSetting(piece, value) {
  const key = piece.setting.key;
  const isSpelling = SPELLING_KEYS.includes(key);
  for (const each of isSpelling ? piece.layout.pieces : [piece]) {
    const doubtsOfKey = each.doubts.filter((doubt) => doubt.topic === key);
    if (each !== piece && !doubtsOfKey.length) continue;
    set(each, { recipe: withSettings(each.recipe, { [key]: value }) });
    if (isSpelling) set(each, { spelling: { [key]: value } });
    settle(doubtsOfKey);
  }
}

function chooseValue(piece, written, value) {
  const values = { ...piece.recipe.values, [written]: value };
  const unsure = { ...piece.recipe.unsure };
  delete unsure[written];
  set(piece, { recipe: { ...piece.recipe, values, unsure } });
  if (!Object.keys(unsure).length) settle(piece.doubts.filter((doubt) => doubt.topic === "values"));
}

const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

/** Its examples as [written, cleaned, reason]. How a moved piece is cleaned is not known yet. */
function cellsOf(piece) {
  const chosen = piece.setting?.choices.find(
    (each) => each.value === piece.recipe[piece.setting.key],
  );
  return (chosen ?? piece).cells.map((cell) => {
    const [written] = cell;
    const value = own(piece.recipe.values, written);
    if (value !== undefined) return [written, value ?? ""];
    return piece.recipe.moved || !piece.output ? [written] : cell;
  });
}

const cleanedCells = (piece) =>
  cellsOf(piece)
    .map(([written, cleaned]) => cleaned ?? written)
    .filter(Boolean);

/** What the other layouts bring to a column, the undoubted first. */
function othersIn(column, besides) {
  const others = [...column.filling.values()].filter(
    (piece) => piece.layout !== besides && piece.cells.length,
  );
  return others.sort((a, b) => unsettled(a.doubts).length - unsettled(b.doubts).length);
}

function valuesIn(column, besides) {
  return [...new Set([...othersIn(column, besides).flatMap(cleanedCells), ...column.examples])];
}
