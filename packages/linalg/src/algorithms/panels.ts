// The order in which the blocked LU and QR take a matrix's columns.
import type { GpuArray } from "@gpuarray/core";
import {
  crewForPanel,
  WIDEST_IN_REGISTERS,
  widthOf,
  type CrewInRegisters,
} from "../kernels/crews.js";
import type { Crew } from "../kernels/team.js";
import { sidesOf } from "../matrices.js";

/** Narrow panels suit the one group that factors them, and wide ones suit BLAS. So they nest. */
export const WIDE_PANEL = 128;

/** The width of a panel that is too tall for registers. */
export const PANEL_ON_MEMORY = 16;

export interface PanelSteps {
  /** Factors the columns from `start` to `end`, and applies them up to `stop`. No crew means no room in registers. */
  readonly narrow: (start: number, end: number, stop: number, crew?: Crew) => void;
  /** Applies the columns of a wide panel to those from `stop` on. */
  readonly wide: (start: number, end: number, stop: number) => void;
}

export function inPanels(a: GpuArray, kind: CrewInRegisters, { narrow, wide }: PanelSteps): void {
  const [m, n] = sidesOf(a);
  const panelAt = (start: number): { crew?: Crew; width: number } => {
    const crew = crewForPanel(kind, a, m - start);
    return { crew, width: crew ? widthOf(crew) : PANEL_ON_MEMORY };
  };
  for (let start = 0; start < Math.min(m, n);) {
    // What is left by then is small, and launches cost more than passes over it.
    const isRest = panelAt(start).width === WIDEST_IN_REGISTERS;
    const [first, stop] = [start, isRest ? n : Math.min(start + WIDE_PANEL, n)];
    while (start < Math.min(m, stop)) {
      const { crew, width } = panelAt(start);
      const end = Math.min(start + width, m, stop);
      narrow(start, end, stop, crew);
      start = end;
    }
    if (stop < n) wide(first, start, stop);
  }
}
