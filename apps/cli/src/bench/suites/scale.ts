/** Sizes for a device that is small or slow. */
export interface Scale {
  /** The length of one side of a matrix. */
  readonly side: (length: number) => number;
  /** A count of elements, which shrinks as a matrix's does. */
  readonly count: (elements: number) => number;
}

/** Less would leave no room for the suites' fixed lengths, such as ten neighbours. */
const SHORTEST = 16;

export const shrunkBy = (factor: number): Scale => ({
  side: (length) => Math.max(SHORTEST, Math.round(length / factor)),
  count: (elements) => Math.max(SHORTEST, Math.round(elements / factor ** 2)),
});
