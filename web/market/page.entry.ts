// The page of `warpglass chart --serve`.

import type { Hello } from "./connection.ts";
import { Viewer } from "./viewer.ts";

const OFFERED = ["sma:20", "ema:50", "bollinger:20:2", "vwap"];

function element<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

function labelOf(indicator: string): string {
  const [kind = "", period = ""] = indicator.split(":");
  return `${kind === "bollinger" ? "Bollinger" : kind.toUpperCase()} ${period}`.trim();
}

function offerIndicators(first: readonly string[]): void {
  const chosen = new Set(first);
  const buttons = [...new Set([...OFFERED, ...first])].map((indicator) => {
    const button = Object.assign(document.createElement("button"), { textContent: labelOf(indicator) });
    button.ariaPressed = String(chosen.has(indicator));
    button.addEventListener("click", () => {
      if (!chosen.delete(indicator)) chosen.add(indicator);
      button.ariaPressed = String(chosen.has(indicator));
      viewer.change({ indicators: [...chosen].join() });
    });
    return button;
  });
  element("indicators").replaceChildren(...buttons);
}

function greet({ title, theme, indicators }: Hello): void {
  document.title = title ? `${title} - warpglass` : "warpglass";
  document.documentElement.dataset.theme = theme;
  offerIndicators(indicators);
}

// The cookie holds the token by now, so it need not stay in the address and the history.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);

const viewer = new Viewer(
  element("chart"),
  new URL("socket", address),
  Object.fromEntries(address.searchParams),
  greet,
);

element("latest").addEventListener("click", () => viewer.showLatest());
element("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "light" ? "dark" : "light";
  viewer.change({ theme: dataset.theme });
});
element("save").addEventListener("click", () => {
  element<HTMLAnchorElement>("save").href = `chart.png?${viewer.query}`;
});
