interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** A small step just brings it in, and a jump centres it, so that it is seen with what is around it. */
function offsetShowing(start: number, length: number, offset: number, room: number): number {
  const nearest = Math.min(start, Math.max(offset, start + length - room));
  return Math.abs(nearest - offset) > length ? start + (length - room) / 2 : nearest;
}

/** Scrolls `view` to a part of its content, which need not be drawn yet. The page itself stays where it is. */
export function reveal(view: HTMLElement, { x, y, width, height }: Box): void {
  view.scrollTo(
    offsetShowing(x, width, view.scrollLeft, view.clientWidth),
    offsetShowing(y, height, view.scrollTop, view.clientHeight),
  );
}
