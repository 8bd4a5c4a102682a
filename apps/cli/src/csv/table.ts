// A table of numbers from CSV. Whatever is left out of it is reported, and what is unclear refused.
import { UsageError } from "../errors.js";
import { plural } from "../terminal.js";
import { Cells, quote } from "./cells.js";
import { pickColumns } from "./columns.js";
import { isNumber, isValue, type DecimalMark } from "./numbers.js";
import { DELIMITERS, findDelimiter, forEachRow, type Delimiter, type Row } from "./records.js";

export interface CsvOptions {
  readonly delimiter?: Delimiter;
  readonly decimal?: DecimalMark;
  /** How many lines to ignore at the top. */
  readonly skip?: number;
  readonly columns?: string;
}

export interface Table {
  /** Row-major. */
  readonly values: Float64Array;
  /** The line that each row came from. */
  readonly lines: readonly number[];
  readonly names: readonly string[] | undefined;
  /** What the user should know of how the file was understood. */
  readonly notes: readonly string[];
}

/** What the rows above the data, and its first row, say about the rest. */
interface Layout {
  /** The row that set the width. */
  readonly model: Row;
  readonly picked: readonly number[];
  readonly names: readonly string[] | undefined;
}

/** How far down a header is looked for, past titles that have numbers in them. */
const LONGEST_PREAMBLE = 30;

/** Neither `#N/A` nor a column that is named `#` starts one. */
const isComment = ({ cells }: Row, delimiter: Delimiter): boolean =>
  /^#($|[#\s])/.test(cells.slice(0, 2).join(DELIMITERS[delimiter]));

const isWords = ({ cells }: Row): boolean => !cells.some(isValue);

/**
 * How many of the first rows are titles or a header. A row with a number in it is data, unless it
 * comes before any row of numbers and is narrower than a header below it.
 */
function countHeadings(rows: readonly Row[]): number {
  let count = 0;
  for (const [i, row] of rows.entries()) {
    if (row.cells.every(isNumber)) break;
    const between = rows.slice(count, i);
    if (isWords(row) && between.every(({ cells }) => cells.length < row.cells.length))
      count = i + 1;
  }
  return count;
}

function layoutOf(heading: Row | undefined, first: Row, options: CsvOptions): Layout {
  // One cell above several is a title.
  const header = heading?.cells.length === 1 && first.cells.length > 1 ? undefined : heading;
  const model = header ?? first;
  const isLabelled = header && /^#?$/.test(header.cells[0]) && first.cells[0] !== "";
  if (isLabelled && options.columns === undefined) {
    throw new UsageError(
      `line ${header.line}: the first column has no name, like a column of row labels. ` +
        `Pass --columns 2- to leave it out, or --columns 1- to use it.`,
    );
  }
  const picked = pickColumns(options.columns ?? "1-", model.cells.length, header?.cells);
  return { model, picked, names: header && picked.map((column) => header.cells[column]) };
}

function checkWidth({ cells, line }: Row, { model, picked }: Layout): void {
  const width = model.cells.length;
  // Columns that are left out may end in empty cells.
  if (cells.length === width || (cells.length < width && picked.every((i) => i < cells.length)))
    return;
  throw new UsageError(
    `line ${line} has ${plural(cells.length, "cell")}, but line ${model.line} has ${width}. ` +
      `Mend the row, or pass ${cells.length < width ? "--columns for an empty column, " : ""}` +
      `--skip for a title or --delimiter for another separator.`,
  );
}

/** Whether a row is what pandas writes as the header of columns that have no names. */
const countsFromZero = ({ cells }: Row): boolean =>
  cells.length > 1 && cells.every((cell, i) => cell === String(i));

class TableReader {
  readonly #cells: Cells;
  readonly #lines: number[] = [];
  readonly #notes: string[] = [];
  /** The first rows, held back until it is known where the data starts. */
  readonly #top: Row[] = [];
  #layout: Layout | undefined;
  /** A first row that could be one number with a decimal comma, while all since could be too. */
  #split: Row | undefined;
  /** Rows of nothing but separators, which count only if data follows them. */
  #empty: number[] = [];
  #emptyWithin = 0;

  constructor(
    private readonly delimiter: Delimiter,
    private readonly options: CsvOptions,
  ) {
    this.#cells = new Cells(options.decimal);
  }

  add(row: Row): void {
    if (row.line <= (this.options.skip ?? 0) || isComment(row, this.delimiter)) return;
    if (row.cells.length === 0) return void this.#empty.push(row.line);
    if (this.#lines.length + this.#top.length === 0) this.#empty = [];
    this.#emptyWithin = this.#empty.length;
    if (this.#layout) return this.#addData(row, this.#layout);
    this.#top.push(row);
    if (this.#top.length === LONGEST_PREAMBLE) this.#begin();
  }

  finish(): Table {
    const { names } = this.#layout ?? this.#begin();
    if (this.#split) {
      throw new UsageError(
        `line ${this.#split.line}: ${this.#textOf(this.#split)} could be two numbers under a title, ` +
          `or one under a header. Pass --decimal point or --decimal comma.`,
      );
    }
    const empty = this.#empty.slice(0, this.#emptyWithin).filter((line) => line > this.#lines[0]);
    if (empty.length > 0)
      this.#notes.push(`skipped ${plural(empty.length, "empty row")}, from line ${empty[0]}`);
    // Semicolons come from the lands where 1.234 is over a thousand.
    const values = this.#cells.finish((cell) =>
      cell.includes(".") && this.delimiter !== "semicolon" ? "point" : undefined,
    );
    return { values, lines: this.#lines, names, notes: this.#notes };
  }

  #textOf({ cells }: Row): string {
    return quote(cells.join(DELIMITERS[this.delimiter]));
  }

  #begin(): Layout {
    const headings = this.#top.slice(0, countHeadings(this.#top));
    const data = this.#top.slice(headings.length);
    if (data.length === 0) {
      const last = headings.at(-1);
      const sample = last ? ` Line ${last.line} is ${this.#textOf(last)}.` : "";
      throw new UsageError(`found no row of numbers. Give CSV text, .npy or .npz.${sample}`);
    }
    const layout = (this.#layout = layoutOf(headings.at(-1), data[0], this.options));
    for (const row of headings)
      this.#notes.push(`line ${row.line} is a heading, not data: ${this.#textOf(row)}`);
    if (!layout.names && countsFromZero(data[0])) {
      const { line } = data[0];
      this.#notes.push(`line ${line} is read as data. If it is a header, pass --skip ${line}`);
    }
    const isGuess = !this.options.delimiter && !this.options.decimal && this.delimiter === "comma";
    if (isGuess && headings.at(-1)?.cells.length === 1) this.#split = data[0];
    for (const row of data) this.#addData(row, layout);
    return layout;
  }

  #addData(row: Row, layout: Layout): void {
    checkWidth(row, layout);
    for (const column of layout.picked) this.#cells.add(row.cells[column], row.line, column);
    this.#lines.push(row.line);
    if (this.#split && !/^-?\d+,\d+$/.test(row.cells.join())) this.#split = undefined;
  }
}

export function readTable(
  bytes: Buffer,
  options: CsvOptions,
  onProgress?: (share: number) => void,
): Table {
  const delimiter = options.delimiter ?? findDelimiter(bytes, options.decimal);
  const reader = new TableReader(delimiter, options);
  forEachRow(bytes, delimiter, (row, position) => {
    reader.add(row);
    onProgress?.(position / bytes.length);
  });
  return reader.finish();
}
