// Builds the two pages that the server embeds.
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

// xterm.js has no setting for a nonce, and sets true colours through the style attribute. The
// content security policy refuses both, so each is rewritten into a form that it allows.
function xtermUnderCsp(): Plugin {
  const rewrites: [RegExp, string][] = [
    [
      /[\w.]+\.createElement\("style"\)/g,
      'Object.assign($&,{nonce:document.querySelector("meta[property=csp-nonce]").nonce})',
    ],
    [/(\w+)\.setAttribute\("style",/g, "((css)=>{$1.style.cssText=css})("],
  ];
  return {
    name: "xterm-under-csp",
    transform(code, id) {
      if (!id.endsWith("@xterm/xterm/lib/xterm.mjs")) return null;
      for (const [pattern, replacement] of rewrites) {
        const rewritten = code.replace(pattern, replacement);
        if (rewritten === code) this.error(`xterm.js no longer matches ${pattern}`);
        code = rewritten;
      }
      return { code, map: null };
    },
  };
}

export default defineConfig({
  plugins: [react(), xtermUnderCsp()],
  publicDir: false,
  html: { cspNonce: "__CSP_NONCE__" },
  build: {
    target: "es2022",
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    rollupOptions: {
      input: { tenant: "tenant.html", operator: "operator.html" },
      output: { experimentalMinChunkSize: 4000 },
    },
  },
});
