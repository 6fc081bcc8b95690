// An order of a third party's listing, of a resale, or of the best match for some needs.
import { Alert, NativeSelect, Stack } from "@mantine/core";
import { Eye } from "lucide-react";
import { useLocation } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { Columns, Panel } from "../../display/Panel";
import { formatGpus } from "../../format/quantity";
import { useApiForm } from "../../forms/useApiForm";
import { isShare } from "../../leases/isolation";
import { isMachine } from "../../leases/products";
import { FigureTable } from "../../market/FigureTable";
import { THIRD_PARTY_MEANS } from "../../market/hosts";
import { isResale, type Listing } from "../../market/listing";
import { AccessPanel } from "../launch/AccessPanel";
import { Advanced } from "../launch/Advanced";
import { BidField } from "../launch/BidField";
import { ImagePanel, useImageName } from "../launch/ImagePanel";
import { contentsOf, fieldsOf, type Draft, type Template } from "../launch/order";
import { useOrderFields } from "../launch/useOrderFields";
import { bidOf } from "../launch/wish";
import { RentSummary } from "./RentSummary";
import { needsOf, type Search } from "./search";

interface Props {
  search: Search;
  listing: Listing;
  isGone: boolean;
  templates: Template[];
}

function sizesOf({ isolation, room }: Listing): number[] {
  const step = isShare(isolation) ? 0.125 : 1;
  return Array.from({ length: room / step }, (_, index) => (index + 1) * step);
}

/** The part of the order that says what is rented. A best match costs no more than was shown. */
function choiceOf(draft: Draft, { search, listing }: Props) {
  const { offer, term, region, room, price_per_gpu_hour, floor } = listing;
  if (isResale(listing)) return { offer, gpus: room };
  const bid = bidOf(draft, term);
  const rented = { gpus: Number(draft.gpus), term, bid };
  if (search.offer) return { ...rented, offer, region };
  const max_price = term === "interruptible" ? (bid ?? floor) : price_per_gpu_hour;
  return { ...rented, needs: { ...needsOf(search), max_price } };
}

function Warning({ search, listing }: Props) {
  const isPossible = search.offer ? listing.host !== "operator" : !search.operator_only;
  if (!isPossible) return null;
  return (
    <Alert
      color="yellow"
      role="note"
      icon={<Eye size={18} />}
      title={
        search.offer
          ? `This host belongs to ${listing.supplier}, a third party`
          : "The best match may be a third party’s host"
      }
    >
      {THIRD_PARTY_MEANS} For work that must stay private, search among the operator’s hosts only.
    </Alert>
  );
}

export function RentForm(props: Props) {
  const { search, listing, isGone, templates } = props;
  const { product, term, claimed, measured } = listing;
  const [, navigate] = useLocation();
  const fields = useOrderFields(
    () => product,
    () => term,
  );
  const form = useApiForm({
    initialValues: {
      ...fields.blank,
      ...fieldsOf(isMachine(listing) ? undefined : templates[0]),
      gpus: isResale(listing) ? listing.room : Number(search.gpus) || (sizesOf(listing)[0] ?? 1),
      bid: term === "interruptible" ? listing.price_per_gpu_hour : "",
    } as Draft,
    validate: fields.rules,
    fieldFor: fields.fieldFor,
    submit(draft) {
      const body = { ...choiceOf(draft, props), ...contentsOf(draft, product) };
      return call(tenantApi.POST("/v1/leases", { body }));
    },
    onDone: ({ id }) => navigate(`/leases/${id}`),
  });
  const image = useImageName(form.values, product, templates);
  const choosesSize = search.offer !== "" && !isResale(listing);
  const sizes = [...new Set([...sizesOf(listing), Number(form.values.gpus)])];
  return (
    <>
      <Warning {...props} />
      <form onSubmit={form.send} noValidate>
        <Columns
          aside={<RentSummary {...{ form, listing, isGone, image }} isMatch={!search.offer} />}
        >
          {(choosesSize || term === "interruptible") && (
            <Panel title="GPUs">
              <Stack>
                {choosesSize && (
                  <NativeSelect
                    label="Number of GPUs"
                    styles={{ wrapper: { width: 120 } }}
                    data={sizes.map((size) => ({ value: String(size), label: formatGpus(size) }))}
                    {...form.getInputProps("gpus")}
                  />
                )}
                {term === "interruptible" && (
                  <BidField form={form} floor={listing.floor ?? listing.price_per_gpu_hour} />
                )}
              </Stack>
            </Panel>
          )}
          <ImagePanel form={form} product={product} templates={templates} />
          <AccessPanel form={form} product={product} sshOnly={listing.host === "source"} />
          <Advanced form={form} product={product} />
          {(claimed || measured) && (
            <Panel flush title="The host" description="As it was when it was verified.">
              <FigureTable claimed={claimed} measured={measured} />
            </Panel>
          )}
        </Columns>
      </form>
    </>
  );
}
