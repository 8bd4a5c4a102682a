// The pictures to start from. They are drawn here, so the app ships no images.
import { Landscape, SIZE } from "./landscape.js";
import { drawPicture, type Picture } from "./picture.js";

const SCENES: Record<string, (scene: Landscape) => void> = {
  "Mountain lake"(scene) {
    scene.sky(0.66, "#2a6cb8", "#6fb0e0", "#c4e2ee", "#f1f3e2");
    scene.sun(0.8, 0.17, 0.035, "#fffdf0");
    scene.clouds(7, "#ffffff");
    scene.ridge({ base: 0.52, rise: 0.36, jag: 0.56, top: "#f7fbff", foot: "#7fa9cf", lit: true });
    scene.ridge({ base: 0.59, rise: 0.2, jag: 0.54, top: "#41709c", foot: "#8fbccb", lit: true });
    scene.ridge({ base: 0.63, rise: 0.09, top: "#2f6f6c", foot: "#74ad98", trees: 0.022 });
    scene.ridge({ base: 0.66, rise: 0.03, top: "#1d5440", foot: "#4f8c4e", trees: 0.045 });
    scene.lake(0.67, "#0c4a66");
    scene.ridge({ base: 1, rise: 0.04, banks: 0.2, top: "#12332a", foot: "#0a1c1a", trees: 0.22 });
  },
  "Ridges at dusk"(scene) {
    scene.sky(0.6, "#35205f", "#93397d", "#ee6a6a", "#ffb36b", "#ffe6a6");
    scene.clouds(9, "#ffb08f");
    scene.sun(0.36, 0.42, 0.07, "#fff3c9");
    scene.ridge({ base: 0.59, rise: 0.14, top: "#e27a78", foot: "#ffb884" });
    scene.ridge({ base: 0.68, rise: 0.17, top: "#b24f78", foot: "#f08a78" });
    scene.ridge({ base: 0.78, rise: 0.17, top: "#772f6c", foot: "#c45a74" });
    scene.ridge({ base: 0.89, rise: 0.15, top: "#451d58", foot: "#83346a", trees: 0.035 });
    scene.ridge({ base: 1, rise: 0.1, top: "#220f3a", foot: "#160a29", trees: 0.11 });
  },
  "Northern lights"(scene) {
    scene.sky(0.72, "#060a26", "#0b2148", "#0f4d63", "#2b9686");
    scene.stars(320);
    scene.aurora(0.3, "#8f5bff");
    scene.aurora(0.42, "#3dffa8");
    scene.ridge({ base: 0.69, rise: 0.24, jag: 0.56, top: "#a5dcdc", foot: "#123c5a", lit: true });
    scene.ridge({ base: 0.73, rise: 0.04, top: "#071c30", foot: "#0b2c42", trees: 0.04 });
    scene.lake(0.74, "#06142e");
  },
  "Desert dunes"(scene) {
    scene.sky(0.56, "#1f8a96", "#74c2b8", "#ebe3bd", "#fcd9a0");
    scene.sun(0.7, 0.3, 0.055, "#fffbe8");
    scene.ridge({ base: 0.56, rise: 0.1, jag: 0.5, top: "#d7a58c", foot: "#f6cf9e" });
    scene.ridge({ base: 0.66, rise: 0.13, jag: 0.2, top: "#fbc680", foot: "#d98a52" });
    scene.ridge({ base: 0.77, rise: 0.16, jag: 0.2, top: "#f7ad5c", foot: "#b85c34" });
    scene.ridge({ base: 0.89, rise: 0.18, jag: 0.2, top: "#ec8f40", foot: "#8c3824" });
    scene.ridge({ base: 1.02, rise: 0.2, jag: 0.2, top: "#cf6a2e", foot: "#54201c" });
  },
};

export const drawScenes = (): Picture[] =>
  Object.entries(SCENES).map(([name, draw], index) =>
    drawPicture(name, SIZE, (context) => draw(new Landscape(context, index + 1))),
  );
