export interface Bagged {
  /** Its position in the one bag that holds it. */
  place: number;
}

/** An unordered set whose members know their place, which makes it far cheaper than a `Set`. */
export class Bag<T extends Bagged> {
  #members: T[] = [];

  add(member: T): void {
    member.place = this.#members.push(member) - 1;
  }

  delete(member: T): void {
    const last = this.#members.pop();
    if (!last || last === member) return;
    last.place = member.place;
    this.#members[last.place] = last;
  }

  /** Takes out all the members. */
  drain(): T[] {
    const members = this.#members;
    this.#members = [];
    return members;
  }
}
