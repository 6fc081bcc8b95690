// Everything that can be rented now, from the operator and from third parties.
import { Button } from "@mantine/core";
import { SearchX, Sparkles, Store } from "lucide-react";
import { Link } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { keyOf, type Listing } from "../../market/listing";
import { listingColumns } from "../../market/listingColumns";
import { Page } from "../../shell/Page";
import { bestMatchPath, hasAny, queryOf, rentPath, useSearch } from "./search";
import { NARROWING, SearchPanel } from "./SearchPanel";

export default function MarketPage() {
  const { currency } = useStorefront();
  const mayRent = useCan()("run_leases");
  const [search] = useSearch();
  const query = queryOf(search);
  return (
    <Page
      title="Market"
      description="GPUs that are free now, on the operator’s hosts and on those of third parties."
      actions={
        mayRent &&
        query.term !== "reserved" && (
          <Button
            component={Link}
            href={bestMatchPath(search)}
            leftSection={<Sparkles size={16} />}
          >
            Rent the best match
          </Button>
        )
      }
    >
      <SearchPanel />
      <Panel flush>
        <PagedTable<Listing>
          label="Listings"
          queryKey={["listings", query]}
          load={(page) =>
            call(tenantApi.GET("/v1/market/listings", { params: { query: { ...query, ...page } } }))
          }
          refreshMs={10_000}
          rowKey={keyOf}
          empty={
            hasAny(search, NARROWING)
              ? { icon: SearchX, title: "No listing matches these filters" }
              : { icon: Store, title: "Nothing is listed yet", text: "Come back soon." }
          }
          columns={[
            ...listingColumns(currency),
            mayRent && {
              header: "Actions",
              kind: "actions",
              cell: (listing) => (
                <Button
                  component={Link}
                  href={rentPath(listing, search.gpus)}
                  variant="light"
                  size="compact-sm"
                  aria-label={`Rent ${listing.gpu_model} from ${listing.supplier ?? "the operator"}`}
                >
                  Rent
                </Button>
              ),
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
