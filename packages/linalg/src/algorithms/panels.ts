/** Narrow panels suit the one group that factors them, and wide ones suit BLAS. So they nest. */
const WIDTHS = [128, 16];

export const [WIDEST_PANEL, NARROWEST_PANEL] = WIDTHS;

export interface PanelSteps {
  /** Factors the columns from `start` to `end`. */
  readonly factor: (start: number, end: number) => void;
  /** Applies those columns to the next ones, up to `stop`. */
  readonly update: (start: number, end: number, stop: number) => void;
}

/** Factors `count` of a matrix's `columns`, from left to right. */
export function inPanels(count: number, columns: number, { factor, update }: PanelSteps): void {
  const walk = (first: number, stop: number, [width, ...narrower]: number[]): void => {
    for (let start = first; start < Math.min(stop, count); start += width) {
      const end = Math.min(start + width, stop, count);
      if (narrower.length > 0) walk(start, end, narrower);
      else factor(start, end);
      if (end < stop) update(start, end, stop);
    }
  };
  walk(0, columns, WIDTHS);
}
