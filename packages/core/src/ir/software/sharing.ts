// Drivers inline every call, and each operation in software is over a hundred steps. Where that would add up, calls share a place.
import { costOf } from "../cost.js";
import type { Block, Call, Extension, Local, PureFunction, Statement } from "../nodes.js";
import { flatten, functionsOf, leavesOf, localsRead, localsWritten, mapBlocks } from "../walk.js";
import { pinnedIn } from "./pinning.js";
import { StateMachine } from "./state-machine.js";

/** A kernel up to this cost, such as a product of real matrices, keeps its speed. */
const BEARABLE = 12_000;

/** Sharing must save this much of the cost. */
const LEAST_SAVING = 1000;

/** The functions that some statements call more than once, if that is worth a state machine. */
function repeatedIn(block: Block<Extension>): PureFunction[] {
  const called = flatten(block).flatMap((s) => (s.kind === "call" ? [s] : []));
  const first = new Map(called.toReversed().map((call) => [call.callee, call]));
  const repeats = called.filter((call) => first.get(call.callee) !== call);
  return costOf(repeats) < LEAST_SAVING ? [] : [...new Set(repeats.map(({ callee }) => callee))];
}

/** `results` are the locals that are read after the body. */
function shared(body: Block<Extension>, results: readonly Local[] = []): Block<Extension> {
  const pinned = pinnedIn(body);
  let names = 0;
  // The emitter's names have one underscore.
  const newName = (): string => `held_at_${names++}`;

  function share(block: Block<Extension>, after: readonly Local[] = []): Block<Extension> {
    const ends = [...block.keys(), block.length].filter(
      (i) => i === block.length || pinned.has(block[i]),
    );
    const lastUses = new Map<Local, number>();
    for (const [i, s] of block.entries())
      for (const local of flatten([s]).flatMap((own) => [
        ...localsRead(own),
        ...localsWritten(own),
      ]))
        lastUses.set(local, i);
    return ends.flatMap((end, i): Statement<Extension>[] => {
      const run = block.slice(i > 0 ? ends[i - 1] + 1 : 0, end);
      const callees = repeatedIn(run);
      const kept = run
        .flatMap((s) => (s.kind === "assign" ? [] : localsWritten(s)))
        .filter((local) => after.includes(local) || (lastUses.get(local) as number) >= end);
      return [
        ...(callees.length > 0 ? new StateMachine(callees, newName).build(run, kept) : run),
        ...block.slice(end, end + 1).map((s) => mapBlocks(s, share)),
      ];
    });
  }
  return share(body, results);
}

const functions = new WeakMap<PureFunction, PureFunction>();

function sharedWithin(callee: PureFunction): PureFunction {
  const results = callee.results.flatMap(leavesOf).filter((leaf) => leaf.kind === "local");
  const known = functions.get(callee) ?? {
    ...callee,
    body: shared(withSharedCallees(callee.body), results) as Block<Call>,
  };
  functions.set(callee, known);
  return known;
}

const withSharedCallees = (block: Block<Extension>): Block<Extension> =>
  block.map((s) =>
    s.kind === "call" ? { ...s, callee: sharedWithin(s.callee) } : mapBlocks(s, withSharedCallees),
  );

/** A kernel's body, with few enough copies of each function for a driver to compile. */
export function withSharedCalls(given: Block<Extension>): Block<Extension> {
  const body = withSharedCallees(given);
  const callsFormula = flatten(body).some(
    (s) => s.kind === "call" && functionsOf(s.callee.body).length > 0,
  );
  return callsFormula || costOf(body) > BEARABLE ? shared(body) : body;
}
