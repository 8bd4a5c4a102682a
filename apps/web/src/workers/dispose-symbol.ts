// For browsers without `using`: the symbol that its compiled form looks for. Import this first.
(Symbol as { dispose?: symbol }).dispose ??= Symbol.for("Symbol.dispose");
