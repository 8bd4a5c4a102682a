/** What a backend supplies to join devices of several processes. */
export interface Collectives {
  readonly library: string;
}
