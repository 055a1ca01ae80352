import type { State } from '../api/report.js';

/** What the timeline and the graph both show. */
export interface Selection {
  readonly states: readonly State[];
  /** Those that pass the filters. */
  readonly wanted: readonly State[];
  readonly selected: State | undefined;
  readonly onSelect: (state: State) => void;
}
