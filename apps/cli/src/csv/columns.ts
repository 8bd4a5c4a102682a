// Which columns of a table to read.
import { UsageError } from "../errors.js";
import { plural } from "../terminal.js";

/** The positions that a list such as `x,y` or `1,3-5,8-` picks. A name wins over a number. */
export function pickColumns(
  list: string,
  width: number,
  names: readonly string[] | undefined,
): number[] {
  return list.split(",").flatMap((item) => {
    const wanted = item.trim();
    const named = names?.indexOf(wanted) ?? -1;
    if (named !== names?.lastIndexOf(wanted) && named >= 0)
      throw new UsageError(`two columns are named "${wanted}". Give --columns a number instead.`);
    if (named >= 0 && wanted !== "") return [named];

    const range = /^(\d+)(?:-(\d*))?$/.exec(wanted);
    const first = Number(range?.[1]);
    const last = range?.[2] === "" ? width : Number(range?.[2] ?? first);
    if (first >= 1 && first <= last && last <= width)
      return Array.from({ length: last - first + 1 }, (_, i) => first - 1 + i);
    const known = names ? `named ${names.join(", ")}` : "with no names";
    throw new UsageError(
      `--columns asks for "${wanted}", but there are ${plural(width, "column")} from 1, ${known}.`,
    );
  });
}
