// A bundle of its own, which surface.tsx loads when a surface is first shown.

import {
  AmbientLight,
  BufferAttribute,
  BufferGeometry,
  Color,
  DirectionalLight,
  DoubleSide,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  Scene,
  SRGBColorSpace,
  Vector3,
  WebGLRenderer,
} from "three";

/** Shares of the way along x, along y and up. */
export type Place = readonly [x: number, y: number, z: number];

export interface Relief {
  /** Row by row, from 0 to 1. NaN is a hole. */
  readonly heights: Float32Array;
  readonly rows: number;
  readonly columns: number;
  readonly ramp: Uint8ClampedArray;
  readonly lines: readonly (readonly [Place, Place])[];
  readonly lineColour: string;
}

export interface Viewpoint {
  readonly turn: number;
  readonly tilt: number;
  readonly distance: number;
}

const [WIDTH, DEPTH, HEIGHT] = [3.2, 1.7, 0.7];
const inSpace = ([x, y, z]: Place): Vector3 => new Vector3((x - 0.5) * WIDTH, z * HEIGHT, (0.5 - y) * DEPTH);

export class SurfaceScene {
  private readonly renderer = new WebGLRenderer({ antialias: true, alpha: true });
  private readonly camera = new PerspectiveCamera(26);
  private readonly scene = new Scene();
  private readonly surface = new Mesh(
    new BufferGeometry(),
    new MeshLambertMaterial({ vertexColors: true, side: DoubleSide, flatShading: true }),
  );
  private readonly frame = new LineSegments(new BufferGeometry(), new LineBasicMaterial());

  /** Throws where there is no WebGL. */
  constructor() {
    const sun = new DirectionalLight(0xffffff, 1.5);
    sun.position.set(-1, 3, 2);
    this.scene.add(this.surface, this.frame, sun, new AmbientLight(0xffffff, 1.8));
  }

  render(relief: Relief, { turn, tilt, distance }: Viewpoint, width: number, height: number): HTMLCanvasElement {
    this.surface.geometry.dispose();
    this.surface.geometry = geometryOf(relief);
    this.frame.geometry.dispose();
    this.frame.geometry = new BufferGeometry().setFromPoints(relief.lines.flat().map(inSpace));
    this.frame.material.color.setStyle(relief.lineColour);

    this.camera.aspect = width / height;
    // A narrow picture needs more distance to show the whole width.
    const radius = distance * Math.max(1, 1.9 / this.camera.aspect);
    this.camera.position.setFromSphericalCoords(radius, Math.PI / 2 - tilt, turn);
    this.camera.lookAt(0, HEIGHT / 8, 0);
    this.camera.updateProjectionMatrix();
    const picture = this.renderer.domElement;
    if (picture.width !== width || picture.height !== height) this.renderer.setSize(width, height, false);
    this.renderer.render(this.scene, this.camera);
    return picture;
  }

  /** Where a place is in the last picture, in shares of its width and height. */
  project(place: Place): { x: number; y: number } {
    const { x, y } = inSpace(place).project(this.camera);
    return { x: (x + 1) / 2, y: (1 - y) / 2 };
  }

  dispose(): void {
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }
}

function geometryOf({ heights, rows, columns, ramp }: Relief): BufferGeometry {
  const positions = new Float32Array(heights.length * 3);
  const colours = new Float32Array(heights.length * 3);
  const triangles: number[] = [];
  const colour = new Color();
  heights.forEach((height, cell) => {
    const [row, column] = [Math.floor(cell / columns), cell % columns];
    inSpace([(column + 0.5) / columns, (row + 0.5) / rows, height || 0]).toArray(positions, cell * 3);
    const level = Math.round((height || 0) * 255) * 3;
    const [red = 0, green = 0, blue = 0] = ramp.subarray(level, level + 3);
    colour.setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace).toArray(colours, cell * 3);
    if (row === 0 || column === 0) return;
    const corners = [cell - columns - 1, cell - columns, cell - 1, cell] as const;
    if (corners.some((corner) => Number.isNaN(heights[corner]))) return;
    triangles.push(corners[0], corners[1], corners[2], corners[1], corners[3], corners[2]);
  });
  return new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("color", new BufferAttribute(colours, 3))
    .setIndex(triangles);
}
