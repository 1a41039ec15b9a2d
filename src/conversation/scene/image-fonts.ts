import { createRequire } from "node:module";
import { GlobalFonts } from "@napi-rs/canvas";

const resolve = createRequire(import.meta.url).resolve;
GlobalFonts.registerFromPath(resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"), "Apel");
GlobalFonts.registerFromPath(resolve("dejavu-fonts-ttf/ttf/DejaVuSans-Bold.ttf"), "Apel Bold");

/** Scripts that DejaVu lacks fall back to system fonts. */
export const FONT_FAMILIES = { plain: '"Apel", sans-serif', bold: '"Apel Bold", sans-serif' };
