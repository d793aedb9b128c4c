// One animation frame draws all that asked since the last, so a hundred messages cost one picture.

const due = new Set<() => void>();
let animation: (() => void) | null = null;
let isScheduled = false;

export function onNextFrame(work: () => void): void {
  due.add(work);
  schedule();
}

export function cancelNextFrame(work: () => void): void {
  due.delete(work);
}

/** Runs `step` at the start of every frame, so that what it moves is drawn in the same frame. Null stops it. */
export function animate(step: (() => void) | null): void {
  animation = step;
  if (step) schedule();
}

function schedule(): void {
  if (!isScheduled) requestAnimationFrame(runFrame);
  isScheduled = true;
}

function runFrame(): void {
  animation?.();
  const works = [...due];
  due.clear();
  isScheduled = false;
  if (animation) schedule();
  for (const work of works) {
    try {
      work();
    } catch (error) {
      reportError(error);
    }
  }
}
