// The numbers of one file, which must all use one decimal mark.
import { UsageError } from "../errors.js";
import { isNumber, readNumber, type DecimalMark } from "./numbers.js";

export const quote = (text: string): string =>
  JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text);

/** A cell such as 1.234, whose value depends on the decimal mark. */
interface Doubt {
  readonly index: number;
  readonly cell: string;
  readonly line: number;
}

export class Cells {
  #values = new Float64Array(1024);
  #count = 0;
  #mark: DecimalMark | undefined;
  /** What settled the mark. */
  #evidence = "--decimal";
  readonly #doubts: Doubt[] = [];

  constructor(mark: DecimalMark | undefined) {
    this.#mark = mark;
  }

  add(cell: string, line: number, column: number): void {
    const value = this.#mark ? readNumber(cell, this.#mark) : this.#readEitherWay(cell, line);
    if (value === undefined || !Number.isFinite(value))
      throw new UsageError(`line ${line}, column ${column + 1}: ${this.#faultOf(cell, value)}`);
    if (this.#count === this.#values.length) {
      const larger = new Float64Array(2 * this.#count);
      larger.set(this.#values);
      this.#values = larger;
    }
    this.#values[this.#count++] = value;
  }

  /** All the values. `usual` is the mark to assume for doubtful cells if no other cell settled it. */
  finish(usual: (cell: string) => DecimalMark | undefined): Float64Array {
    for (const { index, cell, line } of this.#doubts) {
      this.#mark ??= usual(cell);
      if (!this.#mark) {
        throw new UsageError(
          `line ${line}: ${quote(cell)} could be ${readNumber(cell, "point")} or ` +
            `${readNumber(cell, "comma")}. Pass --decimal point or --decimal comma.`,
        );
      }
      this.#values[index] = Number(readNumber(cell, this.#mark));
    }
    return this.#values.subarray(0, this.#count);
  }

  #readEitherWay(cell: string, line: number): number | undefined {
    const [point, comma] = [readNumber(cell, "point"), readNumber(cell, "comma")];
    if (point === comma) return point;
    if (point !== undefined && comma !== undefined) {
      this.#doubts.push({ index: this.#count, cell, line });
    } else {
      this.#mark = point === undefined ? "comma" : "point";
      this.#evidence = `${quote(cell)} on line ${line}`;
    }
    return point ?? comma;
  }

  #faultOf(cell: string, value: number | undefined): string {
    if (value !== undefined) return `${quote(cell)} is too large for float64.`;
    if (isNumber(cell))
      return `${quote(cell)} does not fit the decimal ${this.#mark} of ${this.#evidence}. Use one mark throughout.`;
    const fault = cell === "" ? "the cell is empty" : `${quote(cell)} is no finite number`;
    return `${fault}. Mend it, or leave its column out with --columns.`;
  }
}
