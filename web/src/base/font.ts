import inter from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2";

/** The page brings its own letters, so that it is laid out alike everywhere. Canvases must wait for them. */
export async function loadFont(): Promise<void> {
  const face = new FontFace("Inter", inter, { weight: "100 900" });
  document.fonts.add(face);
  // A browser that forbids fonts has its own.
  await face.load().catch(() => {});
}
