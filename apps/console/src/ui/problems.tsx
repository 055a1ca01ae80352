import type { Note, Problem } from '@saltern/diagnostics';
import { placeText, plural } from '../format.js';
import { Lines } from './lines.js';

const MOST_SHOWN = 100;

export function Problems({ problems }: { problems: readonly Problem[] }) {
  return (
    <>
      {problems.slice(0, MOST_SHOWN).map((problem) => (
        <ProblemCard problem={problem} />
      ))}
      {problems.length > MOST_SHOWN && (
        <p class="quiet">
          {plural(problems.length - MOST_SHOWN, 'more problem')}. <code>saltern check</code> lists them all.
        </p>
      )}
    </>
  );
}

function ProblemCard({ problem }: { problem: Problem }) {
  const { severity, code, message, place, frame, rendered, notes, hint } = problem;
  const isCycle = problem.guard === 'requisite_cycle' || problem.guard === 'template_cycle';
  return (
    <article class={`card problem ${severity === 'error' ? 'bad' : 'warn'}`}>
      <h3>
        {message} <span class="tag">{code}</span>
      </h3>
      {place && <p class="place">{placeText(place)}</p>}
      <Frame frame={frame} />
      {rendered !== undefined && (
        <p>
          Rendered as <code>{rendered}</code>
        </p>
      )}
      {notes.length > 0 && (
        <ol class={isCycle ? 'notes cycle' : 'notes'} aria-label={isCycle ? 'The cycle' : 'Related places'}>
          {notes.map((note) => (
            <NoteItem note={note} />
          ))}
        </ol>
      )}
      {hint && <p class="hint">{hint}</p>}
    </article>
  );
}

function NoteItem({ note: { message, place, frame } }: { note: Note }) {
  return (
    <li>
      {message} {place && <span class="place">{placeText(place)}</span>}
      <Frame frame={frame} />
    </li>
  );
}

function Frame({ frame }: { frame: string | undefined }) {
  return frame === undefined ? null : <Lines text={frame} toneOf={(line) => (line.startsWith('>') ? 'bad' : '')} />;
}
