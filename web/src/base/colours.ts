/** Hues far enough apart to tell neighbours by. None is red, which is kept for faults. */
const NAME_HUES = [28, 45, 78, 135, 162, 182, 200, 218, 240, 265, 292, 325];
const NAME_SHADES = 3;

const nameColours = new Map<string, string>();

/** The colour of a kernel or a range: the same in every view, theme and run. Dark text is legible on it. */
export function colourOfName(name: string): string {
  let colour = nameColours.get(name);
  if (colour === undefined) {
    // Steps that differ only in a counter share a colour.
    const hash = hashOf(name.replace(/[#_ ]\d+$/, ""));
    const shade = Math.floor(hash / NAME_HUES.length) % NAME_SHADES;
    const hue = NAME_HUES[hash % NAME_HUES.length] ?? 0;
    const isDim = hue > 210 && hue < 300;
    colour = `hsl(${hue} ${isDim ? 78 : 62}% ${(isDim ? 71 : 56) + shade * 5}%)`;
    nameColours.set(name, colour);
  }
  return colour;
}

/** Copies and sets have no hue, so that they are never taken for a kernel. */
export const COPY_COLOUR = "hsl(215 14% 68%)";
export const TEXT_ON_NAME_COLOUR = "#10151c";

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) >>> 0;
}

type Rgb = readonly [number, number, number];

// Lightness changes steadily along both, away from the background, so they also read in grey.
const DARK_STOPS: readonly Rgb[] = [
  [24, 28, 48],
  [78, 70, 190],
  [36, 146, 214],
  [56, 200, 165],
  [250, 238, 120],
];
const LIGHT_STOPS: readonly Rgb[] = [
  [244, 248, 240],
  [160, 222, 195],
  [50, 168, 196],
  [46, 92, 182],
  [44, 20, 98],
];

function rampThrough(stops: readonly Rgb[]): Uint8ClampedArray {
  return Uint8ClampedArray.from({ length: 256 * 3 }, (_, index) => {
    const place = (Math.floor(index / 3) / 256) * (stops.length - 1);
    const [low = 0, high = 0] = [stops[Math.floor(place)], stops[Math.floor(place) + 1]].map((rgb) => rgb?.[index % 3]);
    return low + (high - low) * (place % 1);
  });
}

const DARK_RAMP = rampThrough(DARK_STOPS);
const LIGHT_RAMP = rampThrough(LIGHT_STOPS);

/** Red, green and blue of 256 levels, lowest first. */
export const heatRamp = (dark: boolean): Uint8ClampedArray => (dark ? DARK_RAMP : LIGHT_RAMP);

export const heatLevel = (share: number): number => Math.max(0, Math.min(255, Math.round(share * 255)));

export function heatColour(share: number, dark: boolean): string {
  const at = heatLevel(share) * 3;
  return `rgb(${heatRamp(dark)
    .subarray(at, at + 3)
    .join(" ")})`;
}
