import { toggleTheme } from "../base/theme.ts";
import {
  clearFocus,
  evidence,
  isControlOpen,
  picked,
  rangeOfSpan,
  selection,
  VIEW_NAMES,
  viewName,
} from "../state/focus.ts";
import { hello, isLive } from "../state/session.ts";
import { follow, isFollowing, pan, pause, showAll, showAround, zoom } from "../state/viewport.ts";
import { dialog } from "./dialogs.tsx";

/** These act for as long as they are held, by the seconds that have passed. They go by place, as in games. */
const MOVES: Readonly<Record<string, (seconds: number) => void>> = {
  KeyW: (seconds) => zoom(Math.exp(-4 * seconds)),
  KeyS: (seconds) => zoom(Math.exp(4 * seconds)),
  KeyA: (seconds) => pan(-1.2 * seconds),
  KeyD: (seconds) => pan(1.2 * seconds),
};
const SECONDS_OF_A_TAP = 0.06;

const ACTIONS: Readonly<Record<string, () => void>> = {
  "0": showAll,
  t: toggleTheme,
  Escape: clearFocus,
  " ": () => isLive.peek() && (isFollowing.peek() ? pause() : follow()),
  f() {
    const details = picked.peek();
    const range = details ? rangeOfSpan(details.span) : (selection.peek() ?? evidence.peek()?.range);
    if (range) showAround(range, 0.5);
  },
  c() {
    isControlOpen.value = !isControlOpen.peek();
  },
  "?"() {
    dialog.value = "keys";
  },
  "/"() {
    viewName.value = "timeline";
    setTimeout(() => document.getElementById("search")?.focus());
  },
};

const held = new Set<string>();

function moveWhileHeld(code: string, sinceMs: number): void {
  requestAnimationFrame(() => {
    if (!held.has(code)) return;
    const nowMs = performance.now();
    MOVES[code]?.(Math.min(0.1, (nowMs - sinceMs) / 1000));
    moveWhileHeld(code, nowMs);
  });
}

function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (event.ctrlKey || event.metaKey || event.altKey || dialog.peek() || hello.peek()?.mode === "signal") return;
  if (target.matches("input, select, textarea")) {
    if (event.key === "Escape") target.blur();
    return;
  }
  // Space presses a button that was reached by keyboard. One that was clicked gives the key back.
  if (event.key === " " && target.matches("button, summary") && target !== lastClicked) return;

  // Or a key would put the focus ring on whatever was last clicked.
  if (target === lastClicked && (event.code in MOVES || event.key in ACTIONS || /^\d$/.test(event.key))) target.blur();

  const view = /^[1-7]$/.test(event.key) ? VIEW_NAMES[Number(event.key) - 1] : undefined;
  const action = ACTIONS[event.key];
  if (event.code in MOVES) {
    if (held.has(event.code)) return;
    held.add(event.code);
    MOVES[event.code]?.(SECONDS_OF_A_TAP);
    moveWhileHeld(event.code, performance.now());
  } else if (view) {
    viewName.value = view;
  } else if (action) {
    event.preventDefault();
    action();
  }
}

let lastClicked: Element | null = null;

export function listenToKeys(): void {
  addEventListener("keydown", onKey);
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());
  addEventListener("pointerup", (event) => {
    lastClicked = (event.target as Element).closest("button");
  });
}
