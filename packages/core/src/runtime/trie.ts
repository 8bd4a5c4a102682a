/** A node in a trie of keys. Walking it costs far less than building one string would. */
export class Trie<Value> {
  value: Value | undefined;
  /** The way last taken from here. A loop mostly takes it again, and so needs no hashing. */
  lastKey: unknown = NaN;
  last: Trie<Value> = this;
  #strong: Map<unknown, Trie<Value>> | undefined;
  #weak: WeakMap<object, Trie<Value>> | undefined;

  constructor(
    /** The number of nodes ever made in the whole trie. */
    readonly growth = { nodes: 0 },
  ) {
    growth.nodes++;
  }

  next(key: unknown): Trie<Value> {
    return this.lastKey === key ? this.last : this.#turn(key);
  }

  /** `next` for a key that the trie must not keep alive. What lies beyond it goes with it. */
  nextWeakly(key: object): Trie<Value> {
    let next = (this.#weak ??= new WeakMap()).get(key);
    if (!next) this.#weak.set(key, (next = new Trie(this.growth)));
    return next;
  }

  #turn(key: unknown): Trie<Value> {
    // Most nodes only ever have one way on, which needs no map.
    if (this.last !== this) this.#strong ??= new Map([[this.lastKey, this.last]]);
    let next = this.#strong?.get(key);
    if (!next) {
      next = new Trie(this.growth);
      this.#strong?.set(key, next);
    }
    this.lastKey = key;
    return (this.last = next);
  }
}
