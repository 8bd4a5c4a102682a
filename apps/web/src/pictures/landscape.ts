// Brushes for the scenes. Positions and sizes are fractions of the picture, and colours are #rrggbb.

const [WIDTH, HEIGHT] = [1080, 720];

export const SIZE = [WIDTH, HEIGHT];

interface Ridge {
  /** The level of its valleys, from the top of the picture. */
  readonly base: number;
  readonly rise: number;
  /** How much of its roughness lasts to each finer scale. */
  readonly jag?: number;
  /** A further rise toward the picture's sides. Trees then grow only there. */
  readonly banks?: number;
  readonly top: string;
  readonly foot: string;
  /** Whether slopes that face left are in shadow. */
  readonly lit?: boolean;
  /** The height of its pines. */
  readonly trees?: number;
}

export class Landscape {
  constructor(
    private readonly context: OffscreenCanvasRenderingContext2D,
    private seed: number,
  ) {}

  sky(horizon: number, ...colours: string[]): void {
    this.context.fillStyle = this.#fade(0, horizon, colours);
    this.context.fillRect(0, 0, WIDTH, HEIGHT);
  }

  sun(x: number, y: number, radius: number, colour: string): void {
    this.#glow(x, y, 8 * radius, 8 * radius, `${colour}88`);
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.arc(x * WIDTH, y * HEIGHT, radius * HEIGHT, 0, 2 * Math.PI);
    this.context.fill();
  }

  clouds(count: number, colour: string): void {
    for (let cloud = 0; cloud < count; cloud++) {
      const [x, y] = [this.#random(), this.#random(0.06, 0.38)];
      for (let wisp = 0; wisp < 12; wisp++) {
        const [dx, dy] = [this.#random(-0.1, 0.1), this.#random(-0.018, 0.018)];
        this.#glow(
          x + dx,
          y + dy,
          this.#random(0.06, 0.2),
          this.#random(0.008, 0.02),
          `${colour}48`,
        );
      }
    }
  }

  stars(count: number): void {
    for (let star = 0; star < count; star++) {
      const radius = 0.0015 + 0.003 * this.#random() ** 6;
      this.#glow(this.#random(), this.#random(0, 0.6), radius, radius, "#ffffffdd");
    }
  }

  aurora(level: number, colour: string): void {
    const [hem, rays] = [this.#profile(0.3), this.#profile(0.8)];
    for (let x = 0; x < WIDTH; x += 2) {
      const bottom = level + 0.2 * (hem[x] - 0.5) + 0.08 * Math.sin(x / 130);
      const top = bottom - 0.16 - 0.2 * rays[x];
      const stops = ["00", "10", "28", "50", "90", "d0", "00"].map((alpha) => colour + alpha);
      this.context.fillStyle = this.#fade(top, bottom, stops);
      this.context.globalAlpha = 0.35 + 0.65 * rays[x];
      this.context.fillRect(x, top * HEIGHT, 2, (bottom - top) * HEIGHT);
    }
    this.context.globalAlpha = 1;
  }

  ridge({ base, rise, jag = 0.5, banks = 0, top, foot, lit, trees }: Ridge): void {
    const { context } = this;
    const edginess = (x: number): number => ((2 * x) / WIDTH - 1) ** 2;
    const skyline = this.#profile(jag).map(
      (height, x) => (base - rise * height - banks * edginess(x)) * HEIGHT,
    );
    const outline = new Path2D(`M 0 ${HEIGHT}`);
    skyline.forEach((y, x) => outline.lineTo(x, y));
    outline.lineTo(WIDTH, HEIGHT);
    context.fillStyle = this.#fade(base - rise - banks, base + 0.04, [top, foot]);
    context.fill(outline);
    if (lit) this.#shade(outline, skyline, base, rise);
    if (!trees) return;
    for (let x = 0; x < WIDTH; x += Math.ceil(trees * this.#random(20, 200))) {
      const size = trees * HEIGHT * this.#random(0.55, 1.15) * (banks ? 1.5 * edginess(x) : 1);
      this.#pine(x, skyline[x] + 0.12 * size, size);
    }
  }

  /** Mirrors all that is above `level`, with ripples that grow toward the viewer. */
  lake(level: number, colour: string): void {
    const { context } = this;
    const shore = Math.round(level * HEIGHT);
    for (let depth = 0; shore + depth < HEIGHT; depth++) {
      const ripple = Math.sin(9 * Math.sqrt(depth)) * this.#random(0, 0.05 * depth);
      const row = context.getImageData(0, Math.max(0, shore - 1 - 1.4 * depth), WIDTH, 1);
      // The first copy fills the end that the shifted one leaves bare.
      for (const shift of [0, ripple]) context.putImageData(row, shift, shore + depth);
    }
    context.fillStyle = this.#fade(level, 1, [`${colour}40`, `${colour}a8`]);
    context.fillRect(0, shore, WIDTH, HEIGHT);
  }

  /** Darkens the left of each peak, as far as a spur that wanders down from it. */
  #shade(outline: Path2D, skyline: readonly number[], base: number, rise: number): void {
    const { context } = this;
    context.save();
    context.clip(outline);
    skyline.forEach((peak, x) => {
      if (peak > Math.min(...skyline.slice(Math.max(0, x - 40), x + 40))) return;
      let valley = Math.max(0, x - 90);
      for (let i = valley; i < x; i++) if (skyline[i] > skyline[valley]) valley = i;
      const depth = Math.min(base * HEIGHT - peak, 0.7 * rise * HEIGHT);
      const face = new Path2D(`M ${valley} ${skyline[valley]} V 0 H ${x}`);
      for (let y = 0, spur = x; y < depth; y += 7, spur += this.#random(-10, 6))
        face.lineTo(spur, peak + y);
      face.lineTo(valley - 0.15 * depth, peak + depth);
      context.fillStyle = this.#fade(peak / HEIGHT, (peak + depth) / HEIGHT, [
        "#14306458",
        "#14306400",
      ]);
      context.fill(face);
    });
    context.restore();
  }

  #pine(x: number, y: number, size: number): void {
    const tiers = Math.ceil(3 + size / 14);
    const boughs = new Path2D();
    for (let tier = 1; tier <= tiers; tier++) {
      const hem = y - size * (1 - tier / tiers);
      const spread = ((size * (tier + 0.5)) / tiers) * this.#random(0.14, 0.21);
      boughs.moveTo(x, hem - (2.2 * size) / tiers);
      boughs.lineTo(x + spread, hem);
      boughs.lineTo(x - spread, hem);
    }
    this.context.fill(boughs);
  }

  /** An ellipse that fades to its edge. `colour` has an alpha. */
  #glow(x: number, y: number, radiusX: number, radiusY: number, colour: string): void {
    const { context } = this;
    const gradient = context.createRadialGradient(0, 0, 0, 0, 0, 1);
    gradient.addColorStop(0, colour);
    gradient.addColorStop(1, `${colour.slice(0, 7)}00`);
    context.fillStyle = gradient;
    context.setTransform(radiusX * HEIGHT, 0, 0, radiusY * HEIGHT, x * WIDTH, y * HEIGHT);
    context.fillRect(-1, -1, 2, 2);
    context.resetTransform();
  }

  #fade(from: number, to: number, colours: readonly string[]): CanvasGradient {
    const gradient = this.context.createLinearGradient(0, from * HEIGHT, 0, to * HEIGHT);
    colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
    return gradient;
  }

  /** A height from 0 to 1 for each column: waves of random phase, each finer and weaker than the last. */
  #profile(jag: number): number[] {
    const waves = Array.from({ length: 8 }, (_, octave) => ({
      rate: (this.#random(7, 11) * 1.93 ** octave) / WIDTH,
      phase: this.#random(0, 2 * Math.PI),
      weight: jag ** octave,
    }));
    // Rock has corners, and sand has none.
    const shape = jag > 0.4 ? (angle: number) => Math.asin(Math.sin(angle)) : Math.sin;
    const heights = Array.from({ length: WIDTH + 1 }, (_, x) =>
      waves.reduce((sum, { rate, phase, weight }) => sum + weight * shape(rate * x + phase), 0),
    );
    const [low, high] = [Math.min(...heights), Math.max(...heights)];
    return heights.map((height) => (height - low) / (high - low));
  }

  /** Seeded, so that the scenes are the same on every visit. */
  #random(low = 0, high = 1): number {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return low + ((high - low) * this.seed) / 2 ** 32;
  }
}
