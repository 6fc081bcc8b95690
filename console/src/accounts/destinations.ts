// Where someone goes to sign in, and where they go afterwards.
import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { isOperatorConsole } from "../api/clients";

export const HOME = isOperatorConsole ? "/" : "/overview";

export function signInPath(next = location.pathname + location.search): string {
  return next === HOME ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`;
}

/** The `next` parameter, unless it would lead off this site. */
export function useNextPath(): string {
  const next = useSearchParams()[0].get("next") ?? "";
  return /^\/(?!\/)[^\\\s\p{Cc}]*$/u.test(next) ? next : HOME;
}

/** The token after `#` in a mailed link. The tab keeps it, for coming back after signing in. */
export function useLinkToken(): string {
  // A newer link, opened in the same tab, differs only after the `#`.
  useWindowEvent("hashchange", () => location.reload());
  const [token] = useState(() => {
    const key = `token ${location.pathname}`;
    if (location.hash) sessionStorage.setItem(key, location.hash.slice(1));
    return sessionStorage.getItem(key) ?? "";
  });
  return token;
}
