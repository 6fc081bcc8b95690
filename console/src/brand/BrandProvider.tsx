// Dresses the page in the operator's brand: its theme and its favicon.
import { MantineProvider } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, type ReactNode } from "react";
import { initialOf } from "./BrandMark";
import { shades } from "./shades";
import { storefrontQuery } from "./storefront";
import { DEFAULT_COLOUR, makeTheme } from "./theme";

function letterIcon(name: string, colour: string): string {
  const letter = `&#${initialOf(name).codePointAt(0)};`;
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">` +
    `<rect width="32" height="32" rx="8" fill="${shades(colour)[6]}"/>` +
    `<text x="16" y="23" text-anchor="middle" font-family="sans-serif" font-size="20" ` +
    `font-weight="700" fill="#fff">${letter}</text></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

export function BrandProvider({ nonce, children }: { nonce: string; children: ReactNode }) {
  const storefront = useQuery(storefrontQuery).data;
  const chosen = storefront?.brand.colour ?? "";
  const colour = /^#[0-9a-f]{6}$/i.test(chosen) ? chosen : DEFAULT_COLOUR;
  const { theme, variables } = useMemo(() => makeTheme(colour), [colour]);

  useEffect(() => {
    if (!storefront) return;
    const icon = storefront.logo_url ?? letterIcon(storefront.brand.name, colour);
    document.querySelector("link[rel=icon]")?.setAttribute("href", icon);
  }, [storefront, colour]);

  return (
    <MantineProvider
      theme={theme}
      cssVariablesResolver={variables}
      defaultColorScheme="auto"
      getStyleNonce={() => nonce}
    >
      {children}
    </MantineProvider>
  );
}
