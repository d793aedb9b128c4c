import type { Where } from "../state/documents.ts";

const NOISE =
  /\bvoid |at::native::|\(anonymous namespace\)::|<unnamed>::|binary_internal::|c10::|\(int\)|\(bool\)|gpu_kernel_impl(_nocast)?</g;
const LONGEST_NAME = 300;

function withoutParameters(name: string): string {
  if (!name.endsWith(")")) return name;
  for (let at = name.length - 1, depth = 0; at > 0; at--) {
    if (name[at] === ")") depth++;
    if (name[at] === "(" && --depth === 0) return name.slice(0, at);
  }
  return name;
}

const shortNames = new Map<string, string>();

/** As the text report has it: no return type, parameters or common namespaces, and the telling part first. */
export function shortKernelName(name: string): string {
  let short = shortNames.get(name);
  if (short === undefined) {
    short = withoutParameters(name)
      .replace(NOISE, "")
      .slice(0, LONGEST_NAME)
      .replace(/^cutlass[^<]*<(cutlass_.*)>$/, "$1")
      .replace(
        /^[^<]*(elementwise|reduce)_kernel[^<]*<[\d, ]+(.*?)(\(.*|, (std::array|at::detail::Array)<.*)?$/,
        "$1: $2",
      );
    shortNames.set(name, short || "(unnamed)");
  }
  return short || "(unnamed)";
}

export function formatPlace({ file, line }: { readonly file: string | null; readonly line: number | null }): string {
  return file ? `${file.split("/").at(-1)}${line ? `:${line}` : ""}` : "";
}

export const formatWhere = (where: Where): string => [formatPlace(where), where.function].filter(Boolean).join(" in ");

const LIBRARY_PATH = /\/(site|dist)-packages\/|\/lib\/python|^\/usr\/(lib|include)|^\/lib|\.so(\.|$)|^</;

export const isOfLibrary = ({ file }: { readonly file: string | null }): boolean => !file || LIBRARY_PATH.test(file);

/** Of a stack that is innermost first: the innermost frame of the user's own code, or else the innermost of all. */
export function tellingFrame<Frame extends { readonly file: string | null }>(
  frames: readonly Frame[],
): Frame | undefined {
  return frames.find((frame) => !isOfLibrary(frame)) ?? frames[0];
}
