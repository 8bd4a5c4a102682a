import {
  MATH_OPERATORS,
  type Block,
  type Extension,
  type Expression,
  type Operator,
  type PureFunction,
} from "./nodes.js";
import { expressionsOf, flatten } from "./walk.js";

/** What each of the dear operators, such as a division or a maths function, counts as. */
const DEAR = 20;

const COSTS: Partial<Record<Operator, number>> = {
  ...Object.fromEntries([...MATH_OPERATORS, "div", "rem", "sqrt"].map((name) => [name, DEAR])),
  cast: 0,
  bitcast: 0,
};

const sum = (costs: readonly number[]): number => costs.reduce((a, b) => a + b, 0);

const costOfExpression = (expression: Expression): number =>
  expression.kind === "operation"
    ? (COSTS[expression.operator] ?? 1) + sum(expression.operands.map(costOfExpression))
    : 0;

const functionCosts = new WeakMap<PureFunction, number>();

function costOfFunction(callee: PureFunction): number {
  const cost = functionCosts.get(callee) ?? costOf(callee.body);
  functionCosts.set(callee, cost);
  return cost;
}

/** Roughly how many instructions a block takes, with all that it calls. A loop's body counts once. */
export const costOf = (block: Block<Extension>): number =>
  sum(
    flatten(block).flatMap((statement) => [
      ...expressionsOf(statement).map(costOfExpression),
      statement.kind === "call" ? costOfFunction(statement.callee) : 0,
    ]),
  );
