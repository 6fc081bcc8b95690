// Starts a console: loads the brand and the session, then shows the app.
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./page.css";
import { Center, Loader } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { StrictMode, Suspense, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { sessionQuery } from "../accounts/session";
import { cache, refresh } from "../api/cache";
import { checkConnection } from "../api/connection";
import { BrandProvider } from "../brand/BrandProvider";
import { storefrontQuery } from "../brand/storefront";
import { Failed } from "../display/states";
import { ConnectionBanner } from "./ConnectionBanner";
import { ErrorBoundary } from "./ErrorBoundary";

const waiting = (
  <Center h="90vh">
    <Loader role="status" aria-label="Loading" color="gray" size="sm" />
  </Center>
);

function WhenReady({ children }: { children: ReactNode }) {
  const storefront = useQuery(storefrontQuery);
  const session = useQuery(sessionQuery);
  if (storefront.data && session.data) return <Suspense fallback={waiting}>{children}</Suspense>;
  const error = storefront.error ?? session.error;
  return error ? <Failed error={error} retry={() => void refresh()} /> : waiting;
}

// A screen's script is missing when the server is down or has been upgraded, and browsers remember
// a failed import. The time stamp stops a loop if reloading does not help.
async function reloadForMissingScript() {
  await checkConnection();
  if (Date.now() - Number(sessionStorage.getItem("reloaded")) < 10_000) return;
  sessionStorage.setItem("reloaded", String(Date.now()));
  location.reload();
}

export function mount(app: ReactNode) {
  const root = document.getElementById("root");
  if (!root) throw new Error("The page has no #root.");
  const nonce = document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? "";
  setNonce(nonce);
  window.addEventListener("vite:preloadError", () => void reloadForMissingScript());

  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={cache}>
        <BrandProvider nonce={nonce}>
          <ConnectionBanner />
          <Notifications position="bottom-right" limit={3} />
          <ErrorBoundary>
            <WhenReady>{app}</WhenReady>
          </ErrorBoundary>
        </BrandProvider>
      </QueryClientProvider>
    </StrictMode>,
  );
}
