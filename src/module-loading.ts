import { enableCompileCache, registerHooks } from "node:module";
import { getCachePath } from "./package-files.js";

const OWN_MODULES_URL = new URL("../", import.meta.url).href;
const RELATIVE_MODULE_PATH = /^\.\.?\/.*\.js$/;

/**
 * Makes later imports faster, since they are most of a short command's time. It affects the whole process, so only the
 * package's own executables call it.
 */
export function speedUpModuleLoading(): void {
  enableCompileCache(getCachePath("v8"));
  // Most of zod's modules are translations of its messages, which it imports only to export them as `z.locales`.
  const [zodUrl, allLocalesUrl] = [
    new URL("./", import.meta.resolve("zod")).href,
    import.meta.resolve("zod/v4/locales"),
  ];
  registerHooks({
    resolve(specifier, context, resolveByDefault) {
      const { parentURL = "" } = context;
      const isOwn = parentURL.startsWith(OWN_MODULES_URL);
      if (!(isOwn || parentURL.startsWith(zodUrl)) || !RELATIVE_MODULE_PATH.test(specifier))
        return resolveByDefault(specifier, context);
      const url = new URL(specifier, parentURL).href;
      if (url === allLocalesUrl) return resolveByDefault("zod/v4/locales/en.js", context);
      // A package has no links within itself, so Node's search for the real path is needless.
      return { url, format: isOwn ? "module" : undefined, shortCircuit: true };
    },
  });
}
