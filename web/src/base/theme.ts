import { computed, signal } from "@preact/signals";

/** Colours for data, in the order in which a chart should use them. */
export const HUES = ["blue", "teal", "violet", "orange", "pink", "green", "yellow", "red", "grey"] as const;
const ROLES = ["page", "surface", "raised", "border", "grid", "text", "muted", "accent"] as const;
const STATES = ["good", "warning", "critical"] as const;

/** The name of a colour of styles/tokens.css. */
export type Token = (typeof HUES | typeof ROLES | typeof STATES)[number];
export type Theme = Readonly<Record<Token, string>> & { readonly dark: boolean; readonly font: string };

const STORAGE_KEY = "warpglass-theme";
const systemQuery = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(systemQuery.matches);
systemQuery.addEventListener("change", () => {
  systemIsDark.value = systemQuery.matches;
});

// Storage throws in a sandboxed frame, as where a bug tracker shows a report. The choice then lasts for the visit.
function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const chosen = signal(withStorage((storage) => storage.getItem(STORAGE_KEY)));

export const theme = computed((): Theme => {
  const dark = chosen.value === null ? systemIsDark.value : chosen.value === "dark";
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  // Only an element resolves light-dark() to a colour that a canvas takes.
  const probe = document.body.appendChild(document.createElement("span"));
  const resolve = (token: Token): [Token, string] => {
    probe.style.color = `var(--${token})`;
    return [token, getComputedStyle(probe).color];
  };
  const colours = Object.fromEntries([...HUES, ...ROLES, ...STATES].map(resolve)) as Record<Token, string>;
  const font = `11px ${getComputedStyle(probe).fontFamily}`;
  probe.remove();
  return { ...colours, dark, font };
});

export function toggleTheme(): void {
  const next = theme.value.dark ? "light" : "dark";
  chosen.value = next;
  withStorage((storage) => storage.setItem(STORAGE_KEY, next));
}
