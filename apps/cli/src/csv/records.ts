// From a CSV file's bytes to its rows of cells.
import { CsvError, parse, type Options } from "csv-parse/sync";
import { UsageError } from "../errors.js";
import { isNumber, type DecimalMark } from "./numbers.js";

/** In order of preference, among those that fit a file equally well. */
export const DELIMITERS = { tab: "\t", semicolon: ";", pipe: "|", comma: ",", space: " " } as const;

export type Delimiter = keyof typeof DELIMITERS;

export interface Row {
  /** Trimmed, and without the empty ones at the end. */
  readonly cells: readonly string[];
  readonly line: number;
}

const SAMPLE_ROWS = 100;

/** Visits the rows, or the first `limit` of them, and says how many bytes have been read by each. */
export function forEachRow(
  bytes: Buffer,
  delimiter: Delimiter,
  visit: (row: Row, position: number) => void,
  limit?: number,
): void {
  let line = 0;
  const options: Options = {
    bom: true,
    delimiter: DELIMITERS[delimiter],
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    ltrim: true,
    to: limit,
    on_record(record, { lines, bytes: position }) {
      const trimmed = record.map((cell) => cell.trim());
      const cells =
        delimiter === "space"
          ? trimmed.filter((cell) => cell !== "")
          : trimmed.slice(0, trimmed.findLastIndex((cell) => cell !== "") + 1);
      line = lines;
      visit({ cells, line }, position);
      return null;
    },
  };
  try {
    parse(bytes, options);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new UsageError(`line ${line + 1}: a quote is out of place, or never closed.`);
  }
}

/** How well a delimiter fits: how many rows it makes all numbers, and how many numbers in all. */
function fitOf(bytes: Buffer, delimiter: Delimiter): [rows: number, numbers: number] {
  let [rows, numbers] = [0, 0];
  const tally = ({ cells }: Row): void => {
    const count = cells.filter(isNumber).length;
    if (count > 0 && count === cells.length) rows++;
    numbers += count;
  };
  try {
    forEachRow(bytes, delimiter, tally, SAMPLE_ROWS);
  } catch (error) {
    // Reading with the best delimiter will report this, if it meets it too.
    if (!(error instanceof UsageError)) throw error;
  }
  return [rows, numbers];
}

/** The delimiter that makes most sense of the first rows. */
export function findDelimiter(bytes: Buffer, decimal: DecimalMark | undefined): Delimiter {
  const fits = (Object.keys(DELIMITERS) as Delimiter[]).map((delimiter) => {
    const [rows, numbers] = fitOf(bytes, delimiter);
    return { delimiter, rows, numbers: delimiter === decimal ? 0 : numbers };
  });
  return fits.sort((a, b) => b.rows - a.rows || b.numbers - a.numbers)[0].delimiter;
}
