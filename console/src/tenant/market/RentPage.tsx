// Finds the listing that the address names, or the best that meets its needs, and shows the form.
import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useState } from "react";
import { call, tenantApi } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import type { Listing } from "../../market/listing";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { useTemplates } from "../queries";
import { RentForm } from "./RentForm";
import { marketPath, queryOf, useSearch } from "./search";

const GONE = { title: "This listing is not on sale now", text: "It may have just been rented." };
const UNMET = { title: "No listing meets these needs", text: "Go back, and ask for less." };

export default function RentPage() {
  const [search] = useSearch();
  const query = { ...queryOf(search), limit: 1 };
  const listings = useQuery({
    queryKey: ["listing", query],
    queryFn: () => call(tenantApi.GET("/v1/market/listings", { params: { query } })),
    refetchInterval: 10_000,
    // A price from an earlier visit must not be the one that the form starts from.
    gcTime: 0,
  });
  const projects = useProjects().query;
  const templates = useTemplates();
  // What was typed stays if the listing goes, since it may come back.
  const found = listings.data?.items[0];
  const [listing, setListing] = useState<Listing>();
  if (found && found !== listing) setListing(found);
  const awaited = [listings, projects, templates].find(({ data }) => !data) ?? listings;
  return (
    <Page
      title={search.offer ? "Rent a listing" : "Rent the best match"}
      back={{ href: marketPath(search), label: "Market" }}
    >
      {listing && projects.data && templates.data ? (
        <RentForm search={search} listing={listing} isGone={!found} templates={templates.data} />
      ) : (
        <Panel>
          <Loaded<unknown> query={awaited} rows={6}>
            {() => <Empty icon={SearchX} {...(search.offer ? GONE : UNMET)} />}
          </Loaded>
        </Panel>
      )}
    </Page>
  );
}
