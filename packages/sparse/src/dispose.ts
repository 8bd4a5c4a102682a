/** `Symbol.dispose`, or what compilers that lower `using` look for where it is missing. */
export const DISPOSE: typeof Symbol.dispose =
  (Symbol as Partial<SymbolConstructor>).dispose ??
  (Symbol.for("Symbol.dispose") as typeof Symbol.dispose);
