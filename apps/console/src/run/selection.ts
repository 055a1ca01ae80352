import type { State } from '../api/report.js';
import { indexAfterKey } from '../ui/keys.js';

/** What the timeline and the graph both show. */
export interface Selection {
  readonly states: readonly State[];
  /** Those that pass the filters. */
  readonly wanted: readonly State[];
  readonly selected: State | undefined;
  readonly onSelect: (state: State) => void;
}

/** Selects the state that a key leads to, among those that pass the filters. */
export function moveSelection(event: KeyboardEvent, { wanted, selected, onSelect }: Selection): void {
  const next = wanted[indexAfterKey(event, selected ? wanted.indexOf(selected) : -1, wanted.length) ?? -1];
  if (next) onSelect(next);
}
