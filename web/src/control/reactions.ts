// What the rest of the page does when a program is held.

import { computed, effect, untracked } from "@preact/signals";
import { isControlOpen } from "../state/focus.ts";
import { debug, isLive } from "../state/session.ts";
import { follow, isFollowing, show, span } from "../state/viewport.ts";

export const isAnyHeld = computed(() => isLive.value && (debug.value?.holds.length ?? 0) > 0);
const heldAt = computed(() => debug.value?.holds.find(({ time_ns }) => time_ns !== null)?.time_ns ?? null);

effect(() => {
  if (isAnyHeld.value) isControlOpen.value = true;
});

// A view that followed the present would soon show nothing, so it waits with the program.
let isWaiting = false;
effect(() => {
  const [time, isHeld] = [heldAt.value, isAnyHeld.value];
  untracked(() => {
    if (time !== null && (isWaiting || isFollowing.value)) {
      isWaiting = true;
      show({ from: time - 0.9 * span.value, to: time + 0.1 * span.value });
    } else if (isWaiting && !isHeld) {
      isWaiting = false;
      follow();
    }
  });
});
