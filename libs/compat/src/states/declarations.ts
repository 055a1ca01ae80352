import type { Origin } from '@saltern/diagnostics';
import { isComputed } from '../computed.js';
import { childrenOf, listedIn, type Entry } from '../outline/entry.js';

/** One state function beneath an ID, with every argument that some branch gives it. */
export interface Declaration {
  readonly id: string;
  /** Only the module, where an `extend` leaves the function out. */
  readonly name: string;
  readonly origin: Origin;
  /** Keys, whose children are their values. */
  readonly args: readonly Entry[];
}

/** What an SLS file is seen to hold. */
export class Declarations {
  readonly found: Declaration[] = [];
  /** Where an expression prints whole states, or arguments. */
  readonly computedStates: Origin[] = [];
  readonly computedArguments: { readonly name: string; readonly origin: Origin }[] = [];
  /** Whatever has not the shape of a state. */
  readonly strays: Origin[] = [];

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) {
      if (entry.kind !== 'key') this.unread(entry);
      else if (entry.text === 'extend') for (const each of entry.children) this.readId(each, true);
      else if (entry.text !== 'include' && entry.text !== 'exclude') this.readId(entry, false);
    }
  }

  private readId(id: Entry, extending: boolean): void {
    if (id.kind !== 'key') return this.unread(id);
    for (const entry of id.children) {
      if (entry.text.startsWith('__')) continue;
      if (entry.kind === 'key' && NAME.test(entry.text)) this.readFunctions(id.text, entry, extending);
      else if (entry.kind === 'scalar' && NAME.test(entry.text) && entry.text.includes('.')) {
        this.found.push({ id: id.text, name: entry.text, origin: entry.origin, args: [] });
      } else this.unread(entry);
    }
  }

  private readFunctions(id: string, entry: Entry, extending: boolean): void {
    const listed = childrenOf(entry, 'item').flatMap(({ children }) => children);
    const words = listed.filter(({ kind, text }) => kind === 'scalar' && NAME.test(text));
    const isWhole = entry.text.includes('.') || (words.length === 0 && (extending || isComputed(entry.text)));
    const functions = isWhole ? [entry] : words.map(({ text, origin }) => ({ text: `${entry.text}.${text}`, origin }));
    if (functions.length === 0 || childrenOf(entry, 'key').length > 0) {
      this.strays.push(entry.origin);
      return;
    }
    const args = listed.filter(({ kind }) => kind === 'key');
    const printed = listedIn(entry).filter(
      (each) => each.kind === 'scalar' && isComputed(each.text) && (isWhole || !words.includes(each)),
    );
    for (const { text: name, origin } of functions) {
      this.found.push({ id, name, origin, args });
      for (const each of printed) this.computedArguments.push({ name, origin: each.origin });
    }
  }

  private unread({ kind, text, origin, value }: Entry): void {
    const isEmpty = value === null || text === '{}';
    if (!isEmpty) (kind === 'scalar' && isComputed(text) ? this.computedStates : this.strays).push(origin);
  }
}

const NAME = /^[\w.\ue000]+$/;
