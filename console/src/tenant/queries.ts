// What more than one of the tenant's screens reads.
import { skipToken, useQuery } from "@tanstack/react-query";
import { call, everyPage, tenantApi } from "../api/clients";

const LIVE_MS = 10_000;

/** They depend on who asks: a customer sees its private offers, and its discount. */
export function useOffers() {
  return useQuery({
    queryKey: ["offers"],
    queryFn: () => everyPage((query) => call(tenantApi.GET("/v1/offers", { params: { query } }))),
    refetchInterval: LIVE_MS,
  });
}

export function useTemplates() {
  return useQuery({
    queryKey: ["templates"],
    queryFn: () =>
      everyPage((query) => call(tenantApi.GET("/v1/templates", { params: { query } }))),
  });
}

export function useTiers() {
  return useQuery({
    queryKey: ["public", "support-tiers"],
    queryFn: () =>
      everyPage((query) => call(tenantApi.GET("/v1/support-tiers", { params: { query } }))),
  });
}

export function useAccount() {
  return useQuery({
    queryKey: ["account"],
    queryFn: () => call(tenantApi.GET("/v1/account")),
    refetchInterval: LIVE_MS,
  });
}

export function useBalance() {
  return useQuery({
    queryKey: ["balance"],
    queryFn: () => call(tenantApi.GET("/v1/balance")),
    refetchInterval: LIVE_MS,
  });
}

/** It needs `read_invoices`. */
export function useBillingAccount(enabled = true) {
  return useQuery({
    queryKey: ["billing"],
    queryFn: () => call(tenantApi.GET("/v1/billing")),
    enabled,
  });
}

export function useUsage(query: { from: string; to: string } | null) {
  return useQuery({
    queryKey: ["usage", query],
    queryFn: query ? () => call(tenantApi.GET("/v1/usage", { params: { query } })) : skipToken,
  });
}

/** The saved keys, without those that came with an order. */
export function useSshKeys() {
  return useQuery({
    queryKey: ["ssh-keys"],
    queryFn: () => everyPage((query) => call(tenantApi.GET("/v1/ssh-keys", { params: { query } }))),
    select: (keys) => keys.filter(({ lease }) => !lease),
  });
}

export function useAvailability() {
  return useQuery({
    queryKey: ["availability"],
    queryFn: () => call(tenantApi.GET("/v1/availability")),
    refetchInterval: 3 * LIVE_MS,
  });
}

export function useNetworks() {
  return useQuery({
    queryKey: ["networks"],
    queryFn: () => everyPage((query) => call(tenantApi.GET("/v1/networks", { params: { query } }))),
  });
}

export function useSecurityGroups() {
  return useQuery({
    queryKey: ["security-groups"],
    queryFn: () =>
      everyPage((query) => call(tenantApi.GET("/v1/security-groups", { params: { query } }))),
  });
}

export function useModelOffers() {
  return useQuery({
    queryKey: ["model-offers"],
    queryFn: () => everyPage((query) => call(tenantApi.GET("/v1/models", { params: { query } }))),
  });
}

export function useVolumes() {
  return useQuery({
    queryKey: ["volumes"],
    queryFn: () => everyPage((query) => call(tenantApi.GET("/v1/volumes", { params: { query } }))),
    refetchInterval: LIVE_MS,
  });
}
