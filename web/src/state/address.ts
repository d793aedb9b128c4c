// Keeps the view in the address, after the #: "#timeline?view=1000,2000&search=gemm".

import { batch, computed, effect, untracked } from "@preact/signals";
import type { Range } from "../base/scale.ts";
import { chosenDevice, clearFocus, pickedPlace, searchText, selection, VIEW_NAMES, viewName } from "./focus.ts";
import { hello, isLive, session } from "./session.ts";
import { follow, isFollowing, show, showAll, span, USUAL_FOLLOWED_SPAN, view } from "./viewport.ts";

const SETTLING_MS = 200;

export const fragment = computed(() => {
  const keys = new URLSearchParams();
  const put = (key: string, ...numbers: number[]): void => keys.set(key, numbers.map(Math.round).join());
  if (isFollowing.value) put("last", span.value);
  else put("view", view.value.from, view.value.to);
  if (selection.value) put("select", selection.value.from, selection.value.to);
  if (pickedPlace.value) {
    const { track, at, name = 0, slack = 0 } = pickedPlace.value;
    put("span", track, at, name, slack);
  }
  if (chosenDevice.value) put("device", chosenDevice.value);
  if (searchText.value) keys.set("search", searchText.value);
  return `#${viewName.value}?${String(keys).replaceAll("%2C", ",")}`;
});

function obey(address: string): void {
  const [name, query] = address.slice(1).split("?");
  const keys = new URLSearchParams(query);
  const numbers = (key: string): number[] => {
    const all = keys.get(key)?.split(",").map(Number) ?? [];
    return all.every(Number.isSafeInteger) ? all : [];
  };
  const range = (key: string): Range | null => {
    const [from = 0, to = 0] = numbers(key);
    return to > from ? { from, to } : null;
  };
  batch(() => {
    viewName.value = VIEW_NAMES.find((known) => known === name) ?? "overview";
    const shown = range("view");
    if (shown) show(shown);
    else if (isLive.peek()) follow(numbers("last")[0] ?? USUAL_FOLLOWED_SPAN);
    else showAll();
    selection.value = range("select");
    const [track, at, spanName, slack] = numbers("span");
    pickedPlace.value = track && at !== undefined ? { track, at, name: spanName || undefined, slack } : null;
    chosenDevice.value = numbers("device")[0] ?? 0;
    searchText.value = keys.get("search") ?? "";
  });
}

function write(how: "pushState" | "replaceState", address: string | URL): void {
  try {
    history[how](null, "", address);
  } catch {
    // A sandboxed frame has no history of its own.
  }
}

export function keepAddress(): void {
  // The cookie holds the token by now, and a copied address must not.
  const address = new URL(location.href);
  address.searchParams.delete("token");
  write("replaceState", address);

  let isFirstSession = true;
  effect(() => {
    if (!session.value) return;
    untracked(() => {
      // Ids and times mean nothing to a server that has started anew.
      clearFocus();
      obey(isFirstSession ? location.hash : `#${viewName.value}`);
    });
    isFirstSession = false;
  });
  addEventListener("hashchange", () => obey(location.hash));

  effect(() => {
    const latest = fragment.value;
    if (!session.value || hello.peek()?.mode === "signal" || latest === location.hash) return;
    // Back goes to the view before, and not through every step of a zoom.
    if (location.hash && !location.hash.startsWith(`#${viewName.value}`)) return write("pushState", latest);
    const timer = setTimeout(() => write("replaceState", latest), SETTLING_MS);
    return () => clearTimeout(timer);
  });
}
