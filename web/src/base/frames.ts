// One animation frame draws all that asked since the last, so a hundred messages cost one picture.

let due = new Set<() => void>();

export function onNextFrame(work: () => void): void {
  if (due.size === 0) requestAnimationFrame(runDue);
  due.add(work);
}

export function cancelNextFrame(work: () => void): void {
  due.delete(work);
}

function runDue(): void {
  // Work that moves the view adds the drawings that depend on it, and the loop reaches those too.
  const running = due;
  for (const work of running) {
    try {
      work();
    } catch (error) {
      reportError(error);
    }
  }
  due = new Set();
}
