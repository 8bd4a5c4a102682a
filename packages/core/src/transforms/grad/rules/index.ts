// Finds the rule for a call or a piece of work. What has none is not guessed at: it is "unknown".
import type { Planner } from "../../../api/context.js";
import { writtenBy } from "../../../graph/nodes.js";
import { allocationOf, arraysIn } from "../../../graph/computation.js";
import { MapWork } from "../../../kernels/map.js";
import type { ReduceWork } from "../../../kernels/reduce.js";
import { Dispatch, type Logged } from "../../../runtime/planner.js";
import { leavesIn } from "../../../runtime/signature.js";
import { planStop } from "../custom.js";
import { ruleOf, type BodyRule, type Step } from "../step.js";
import type { Rules } from "../tape.js";
import { foldingOf, pullFold } from "./folds.js";
import { indexingRules } from "./indexing.js";
import { pullMap } from "./maps.js";
import { productRules } from "./products.js";
import { reductionRules } from "./reductions.js";
import { signalRules } from "./signal.js";

function ofWork(planner: Planner, logged: Logged): Step {
  const { operation, work } = logged;
  if (work instanceof Dispatch) {
    const [args, written] = [arraysIn(work.leaves), new Set(writtenBy(logged))];
    return {
      operation,
      args,
      outputs: args.filter((x) => written.has(allocationOf(x))),
      derivative: "unknown",
    };
  }
  if (work instanceof MapWork) {
    const { compute, inputs, extras, outputs } = work;
    // A function that reads tables may read them anywhere.
    const derivative = leavesIn(extras).length === 0 ? pullMap : "unknown";
    return { operation, args: [compute, inputs, extras], outputs, derivative };
  }
  const { inputs, extras, outputs } = (work as ReduceWork).job;
  const folding = foldingOf(planner, work as ReduceWork);
  return folding
    ? { operation, args: [folding], outputs, derivative: pullFold }
    : { operation, args: [inputs, extras], outputs, derivative: "unknown" };
}

let byBody: Map<object, BodyRule> | undefined;

export function rulesFor(planner: Planner): Rules {
  const rules = (byBody ??= new Map(
    [indexingRules(), productRules(), reductionRules(), signalRules(), ruleOf(planStop, "constant")]
      .flat()
      .map((rule) => [rule.body, rule]),
  ));
  return {
    ofWork: (logged) => ofWork(planner, logged),
    ofCall(operation, { body, args, result }) {
      const rule = rules.get(body);
      const outputs = rule?.writes?.(...(args as never)) ?? arraysIn(result);
      return rule && { operation, args, outputs, derivative: rule.derivative };
    },
  };
}
