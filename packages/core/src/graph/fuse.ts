// Decides which launches a program takes. It goes backwards, so that when it comes to a computation
// it knows every kernel that wants the results, and where in them.
import { isGpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { itemSize } from "../dtype/dtypes.js";
import { sameShape, sizeOf } from "../layout/shape.js";
import type { Logged } from "../runtime/planner.js";
import { allocationOf, arraysIn, isReduction, type Computation } from "./computation.js";
import { Fusion, Read, type Site } from "./fusion.js";
import { Ledger, type Live } from "./ledger.js";
import { isExpansion, LOAD_COST, type FusibleNode, type Node, type OpaqueNode } from "./nodes.js";
import { hasAxesOf, ownPlacement, sitesFor, type Claim } from "./sites.js";

/** Computing an element again is no dearer than storing and loading it, up to this. */
const CHEAP = 3 * LOAD_COST + 1;
const MOST_SITES = 8;
/** What broadcasting has blown up to this many bytes is computed again whatever that costs. */
const HUGE_BYTES = 2 ** 26;
/** How often a smaller one is: a function of all the pairs of many points, and any other. */
const MOST_REPEATS = { ofPairs: 64, otherwise: 3 };
const FEWEST_POINTS = 128;
/** How far ahead a reduction looks for one to share its pass with. */
const NEAREST_SIBLINGS = 3;
/** So little work is done sooner than a launch. */
const SLIGHT = { visits: 2 ** 16, cost: 64 };

const outputsOf = (claims: readonly Claim[]): number[] =>
  [...new Set(claims.map(({ output }) => output))].sort((a, b) => a - b);

function isWorthRepeating(
  node: FusibleNode,
  { kept, outputs }: Computation,
  sites: readonly Site[],
): boolean {
  const size = sizeOf(kept);
  const visits = sites.reduce(
    (sum, site) => sum + site.fusion.visitsTo(site.placement.outputs[0]),
    0,
  );
  if (visits <= size) return true;
  const { origins, costAgain } = node;
  const isOfPairs = origins >= FEWEST_POINTS && 4 * size >= FEWEST_POINTS * origins;
  const repeats = MOST_REPEATS[isOfPairs ? "ofPairs" : "otherwise"];
  if (isExpansion(node) && visits <= repeats * size) return true;
  const isHuge = isExpansion(node) && size * itemSize(outputs[0].input.dtype) > HUGE_BYTES;
  const isSlight = origins === 1 && visits <= SLIGHT.visits && costAgain <= SLIGHT.cost;
  return sites.length <= MOST_SITES && (costAgain <= CHEAP || isHuge || isSlight);
}

/** Whether one engine could do a kernel's work with a computation's, which stores its outputs or not. */
function suits(
  computation: Computation,
  { fusion, placement, answers }: Site,
  stores: boolean,
): boolean {
  const hasRows = fusion.rowRank > 0;
  if (!isReduction(computation)) {
    if (hasRows && computation.tables !== undefined) return false;
    return !hasRows || !stores || fusion.isPerRow(placement.outputs[0]) || fusion.canHoldRows;
  }
  if (fusion.hasTables || fusion.isTiled) return false;
  if (computation.isTiled) return !hasRows && sameShape(fusion.shape, computation.kept);
  if (!hasRows) return true;
  const isForElements = answers.some(({ read }) => read.isForElements);
  return computation.isRowwise === fusion.isRowwise && (!isForElements || fusion.canHoldRows);
}

class Fuser {
  /** The last launch first. */
  readonly launches: (Fusion | Logged)[] = [];
  readonly #ledger: Ledger;

  constructor(
    private readonly planner: Planner,
    live: readonly Live[],
  ) {
    this.#ledger = new Ledger(live);
  }

  keepIfNeeded({ logged, touched, written }: OpaqueNode, position: number): void {
    const isNeeded = written.map((allocation) => this.#ledger.pinAll(allocation));
    // A kernel that writes nothing may still have an index to report.
    if (isNeeded.length > 0 && !isNeeded.includes(true)) return;
    for (const allocation of touched) this.#ledger.useAll(allocation, position);
    for (const allocation of written) this.#ledger.noteWrite(allocation, position);
    this.launches.push(logged);
  }

  place(node: FusibleNode, position: number): void {
    const claims = node.computation.outputs.flatMap(({ input, layout }, output) =>
      this.#ledger.claim(allocationOf(input), layout).map((use) => ({ use, output })),
    );
    if (claims.length === 0) return;
    const reads = claims.map(({ use }) => use).filter((use) => use instanceof Read);
    if (node.rowLength > 0)
      for (const read of reads) read.fusion.splitIntoRows(read.place, node.rowLength);
    const isSharedByRow = reads.some(
      ({ fusion, place }) => fusion.isPerRow(place) && sizeOf(fusion.reduced) === node.rowLength,
    );
    const computation =
      (isSharedByRow && node.rowLength > 1 ? undefined : node.unrolled) ?? node.computation;

    if (this.#inline(node, computation, claims) || this.#joinFirstReader(computation, claims))
      return;
    if (this.#joinNextLaunch(computation, claims)) return;
    const fusion = new Fusion(this.planner, position, computation);
    this.#add(
      computation,
      { fusion, placement: ownPlacement(computation), answers: [] },
      outputsOf(claims),
    );
    this.launches.push(fusion);
  }

  /** Computes a map wherever it is read, so that it never exists. */
  #inline(node: FusibleNode, computation: Computation, claims: readonly Claim[]): boolean {
    const sites = isReduction(computation) ? undefined : sitesFor(computation, claims);
    if (!sites || !isWorthRepeating(node, computation, sites)) return false;
    if (!sites.every((site) => suits(computation, site, false) && this.#canRead(computation, site)))
      return false;
    for (const fusion of new Set(sites.map((site) => site.fusion))) {
      const own = sites.filter((site) => site.fusion === fusion);
      if (!fusion.hasRoomFor(computation, own, 0)) return false;
    }
    for (const site of sites) this.#add(computation, site, []);
    return true;
  }

  /** Computes it once, in the first kernel that reads it, which stores what others need. */
  #joinFirstReader(computation: Computation, claims: readonly Claim[]): boolean {
    const first = claims.reduce((least, { use }) => Math.min(least, use.position), Infinity);
    const [site, another] =
      sitesFor(
        computation,
        claims.filter(({ use }) => use.position === first),
      ) ?? [];
    if (
      !site ||
      another ||
      !site.fusion.coversOnce(site.placement.outputs[0], sizeOf(computation.kept))
    )
      return false;
    return this.#join(
      computation,
      site,
      outputsOf(claims.filter(({ use }) => use.position > first)),
      1,
    );
  }

  /** Shares a launch, and often loads, with unrelated work. That leaves room for what either is made from. */
  #joinNextLaunch(computation: Computation, claims: readonly Claim[]): boolean {
    const next = this.launches.slice(isReduction(computation) ? -NEAREST_SIBLINGS : -1).reverse();
    return next.some((fusion) => {
      if (!(fusion instanceof Fusion) || !hasAxesOf(fusion, computation)) return false;
      if (claims.some(({ use }) => use.position <= fusion.position)) return false;
      const site = { fusion, placement: ownPlacement(computation), answers: [] };
      return this.#join(computation, site, outputsOf(claims), 0.75);
    });
  }

  #join(computation: Computation, site: Site, stored: readonly number[], share: number): boolean {
    const { fusion } = site;
    const staysInOrder = stored.every(
      (output) =>
        this.#ledger.nextWrite(allocationOf(computation.outputs[output].input)) > fusion.position,
    );
    const canJoin =
      staysInOrder &&
      suits(computation, site, stored.length > 0) &&
      this.#canRead(computation, site) &&
      fusion.hasRoomFor(computation, [site], stored.length, share);
    if (canJoin) this.#add(computation, site, stored);
    return canJoin;
  }

  /** Whether a computation's inputs will still be as it would find them, by the time of a kernel. */
  #canRead({ inputs, extras, tables }: Computation, { fusion, placement }: Site): boolean {
    const places = [...placement.inputs, ...placement.extras];
    const ledger = this.#ledger;
    return (
      [...inputs, ...extras].every(
        ({ input }, i) =>
          !isGpuArray(input) ||
          (ledger.nextWrite(allocationOf(input)) >= fusion.position &&
            !fusion.clashesAt(input, places[i])),
      ) &&
      arraysIn(tables).every((array) => ledger.nextWrite(allocationOf(array)) > fusion.position)
    );
  }

  #add(computation: Computation, site: Site, stored: readonly number[]): void {
    const { fusion } = site;
    for (const read of fusion.add(computation, site, stored)) {
      if (isGpuArray(read.input)) this.#ledger.use(allocationOf(read.input), read);
    }
    for (const array of arraysIn(computation.tables))
      this.#ledger.useAll(allocationOf(array), fusion.position);
    // Launched alone, a computation writes even the outputs that nothing needs.
    const written =
      fusion.evaluations.length === 1
        ? computation.outputs
        : stored.map((i) => computation.outputs[i]);
    for (const { input } of written) this.#ledger.noteWrite(allocationOf(input), fusion.position);
  }
}

/** The launches that leave what is `live` as the nodes would, in order. */
export function fuse(
  planner: Planner,
  nodes: readonly Node[],
  live: readonly Live[],
): (Fusion | Logged)[] {
  const fuser = new Fuser(planner, live);
  for (let position = nodes.length - 1; position >= 0; position--) {
    const node = nodes[position];
    if ("computation" in node) fuser.place(node, position);
    else fuser.keepIfNeeded(node, position);
  }
  return fuser.launches.reverse();
}
