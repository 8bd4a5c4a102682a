// How a group's threads share the butterflies of a few lines.

/** How threads share a tile. */
export interface Sharing {
  /** The tasks in each line, and so the gap between the elements of one. */
  readonly step: number;
  /** Whether neighbouring threads take neighbouring lines, rather than neighbours along one line. */
  readonly isAcross: boolean;
}

/** One sweep of Stockham's method, with a butterfly for a task. A radix of 1 only moves elements. */
export interface Stage extends Sharing {
  readonly radix: number;
  /** The length of the transforms that the earlier stages have finished. */
  readonly span: number;
}

/** The array in shared memory through which a tile's elements go from stage to stage. */
export interface Room {
  /** Whether a cell holds a complex number. If not, the two parts go through in turn. */
  readonly isComplex: boolean;
  /** The most cells that there may be, and how many lie side by side in the banks. */
  readonly cells: number;
  readonly banks: number;
}

/** The lines that one group transforms. */
export interface Tile {
  readonly length: number;
  readonly lines: number;
  readonly threads: number;
  /** The factors of the length. */
  readonly radices: readonly number[];
  /** The stages of one transform, or of two, of which the second starts as the first ends. */
  readonly rounds: readonly (readonly Stage[])[];
  /** If an output may need any of its line's results: how the outputs are shared, one to a task. */
  readonly gathering?: Sharing;
  readonly room: Room;
}
